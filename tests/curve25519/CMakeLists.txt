rainbow_gtest(curve25519_test SOURCES curve25519_test.cpp LIBRARIES rainbow_core OpenSSL::Crypto LABELS sanitize)

if(RAINBOW_FIRMWARE)
    rainbow_gtest(curve25519_m4 SOURCES emulated_test.cpp LIBRARIES OpenSSL::Crypto)
endif()

if(NOT RAINBOW_SANITIZE)
    add_executable(curve25519_constant_time constant_time.c)
    target_link_libraries(curve25519_constant_time PRIVATE rainbow_core)
    set_target_properties(curve25519_constant_time PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
    rainbow_test(curve25519_constant_time
                 COMMAND valgrind --quiet --error-exitcode=1 $<TARGET_FILE:curve25519_constant_time>)
endif()
