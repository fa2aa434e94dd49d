include(sources.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
set(answers ${PROJECT_SOURCE_DIR}/tests/core/known_answers.txt)
# Between them: every family, variant, field and hash, and rows of every width that has its own code.
set(some_sets rainbow-I-classic rainbow-I-compressed-direct rainbow-III-circumzenithal rainbow-r2-IIIc-classic-aes
              rainbow-r1-Ic uov-Is-pkc uov-Ip-classic)

function(skipped name reason)
    rainbow_test(${name} COMMAND sh -c "echo 'skipped: ${reason}' && exit 77")
endfunction()

add_library(backend_checks OBJECT ${backend_check_sources})
target_include_directories(backend_checks PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(backend_checks PUBLIC rainbow_core pthread)
add_executable(check_backends)
target_link_libraries(check_backends PRIVATE backend_checks)
rainbow_test(backends_native COMMAND check_backends ${answers} --kernels --kems --all-sets)
rainbow_test(backends_native_kernels COMMAND check_backends ${answers} --kernels LABELS sanitize)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    include(x86.cmake)
else()
    skipped(backends_x86 "the x86 back ends are tested on x86-64")
endif()

if(RAINBOW_SANITIZE OR CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    return()
endif()
find_program(RAINBOW_AARCH64_GCC aarch64-linux-gnu-gcc)
find_program(RAINBOW_QEMU_AARCH64 qemu-aarch64)
if(RAINBOW_AARCH64_GCC AND RAINBOW_QEMU_AARCH64)
    # Built by a test, so that building the product does not wait for it.
    set(folder ${CMAKE_BINARY_DIR}/aarch64)
    rainbow_test(backends_neon_build COMMAND ${CMAKE_CTEST_COMMAND}
        --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/aarch64 ${folder} --build-generator ${CMAKE_GENERATOR}
        --build-noclean --build-options -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
                                        -DCMAKE_C_COMPILER=${RAINBOW_AARCH64_GCC})
    set(neon ${RAINBOW_QEMU_AARCH64} -cpu cortex-a53 ${folder}/check_backends ${answers} --expect=neon,portable)
    rainbow_test(backends_neon COMMAND ${neon} --kernels --kems ${some_sets})
    rainbow_test(backends_neon_all_sets COMMAND ${neon} --all-sets LABELS slow)
    set_tests_properties(backends_neon_build PROPERTIES FIXTURES_SETUP neon)
    set_tests_properties(backends_neon backends_neon_all_sets PROPERTIES FIXTURES_REQUIRED neon)
else()
    skipped(backends_neon "needs gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user")
endif()
