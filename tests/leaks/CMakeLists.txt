rainbow_gtest(token_leaks SOURCES recorder.cpp token_test.cpp LIBRARIES in_process_token virtual_token)
set_source_files_properties(recorder.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_property(TEST token_leaks APPEND PROPERTY ENVIRONMENT GTEST_FILTER=Quick*)
rainbow_test(token_leaks_more_sets COMMAND token_leaks --gtest_brief=1 --gtest_filter=Slow* LABELS slow)
