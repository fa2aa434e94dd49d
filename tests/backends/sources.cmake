# The checks use no library, so that they build for any CPU.
set(backend_check_sources main.c known_answers.c vector_properties.c ../core/kernel_properties.c
                          ../rollo/known_answers.c)
list(TRANSFORM backend_check_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
