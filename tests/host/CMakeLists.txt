rainbow_gtest(host_library SOURCES signatures_test.cpp text_test.cpp LIBRARIES rainbow_host OpenSSL::Crypto
              LABELS sanitize)
rainbow_gtest(host_malleability SOURCES malleability_test.cpp LIBRARIES rainbow_host)
