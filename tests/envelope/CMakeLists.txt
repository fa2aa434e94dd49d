rainbow_gtest(envelope_test SOURCES envelope_test.cpp LIBRARIES rainbow_core LABELS sanitize)
