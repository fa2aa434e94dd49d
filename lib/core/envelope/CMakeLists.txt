target_sources(rainbow_core PRIVATE claims.c envelope.c flaw.c version.c)
