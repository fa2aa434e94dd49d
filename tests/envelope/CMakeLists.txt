rainbow_gtest(envelope_test SOURCES envelope_test.cpp version_test.cpp LIBRARIES rainbow_core LABELS sanitize)
