# The core and its checks alone, for a cross compiler that has only a C library.
cmake_minimum_required(VERSION 3.25)
project(rainbow_aarch64 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
add_compile_options(-O2 -Wall -Wextra -Wconversion -Wshadow -Werror)
add_subdirectory(../../../lib/core core)

include(../sources.cmake)
add_executable(check_backends ${backend_check_sources})
target_include_directories(check_backends PRIVATE ../..)
target_link_libraries(check_backends PRIVATE rainbow_core pthread -static)
