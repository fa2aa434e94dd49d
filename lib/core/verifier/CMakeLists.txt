target_sources(rainbow_core PRIVATE backend.c evaluator.c key_stream.c verdict.c verifier.c)
