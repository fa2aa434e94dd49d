rainbow_gtest(protocol SOURCES channel_test.cpp frame_test.cpp messages_test.cpp
              LIBRARIES rainbow_protocol OpenSSL::Crypto LABELS sanitize)
