rainbow_gtest(host_library SOURCES quorum_test.cpp signatures_test.cpp text_test.cpp
              LIBRARIES rainbow_host OpenSSL::Crypto
              LABELS sanitize)
rainbow_gtest(host_malleability SOURCES malleability_test.cpp LIBRARIES rainbow_host)
