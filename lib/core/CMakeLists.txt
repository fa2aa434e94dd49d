add_library(rainbow_core STATIC
    algebra/grid.c
    algebra/linear.c
    algebra/run.c
    algebra/shear.c
    algebra/source.c
    algebra/substitute.c
    base/status.c
    base/wipe.c
    hash/ctr.c
    hash/sha2.c
    hash/shake.c
    scheme/keys.c
    scheme/layout.c
    scheme/prepared.c
    scheme/sign.c
    scheme/table.c
    scheme/verify.c
    scheme/work_size.c
    schemes/public_key.c
    schemes/rainbow/expand.c
    schemes/rainbow/keygen.c
    schemes/rainbow/sign.c
    schemes/round1/keygen.c
    schemes/round1/sign.c
    schemes/uov/expand.c
    schemes/uov/keygen.c
    schemes/uov/sign.c)
add_library(rainbow::core ALIAS rainbow_core)
# Only include/ is installed. The other headers are for this project's own parts.
target_include_directories(rainbow_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)

# Valgrind's markers do nothing outside valgrind, so the constant-time test can check the very code that ships.
if(RAINBOW_TESTS AND NOT CMAKE_CROSSCOMPILING)
    target_compile_definitions(rainbow_core PUBLIC $<BUILD_INTERFACE:RB_CHECK_CONSTANT_TIME>)
endif()

foreach(part envelope curve25519 rollo verifier kernels)
    add_subdirectory(${part})
endforeach()
