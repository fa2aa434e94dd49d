rainbow_gtest(rollo_test SOURCES rollo_test.cpp known_answers.c LIBRARIES rainbow_core LABELS sanitize)
target_compile_definitions(rollo_test PRIVATE VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/vectors.txt")

if(RAINBOW_FIRMWARE)
    rainbow_pytest(rollo_m4 test_emulated.py)
    rainbow_test(rollo_m4_known_answers LABELS slow
                 COMMAND rainbow-token-emu bench --fast ${RAINBOW_FIRMWARE_DIR}/test-rollo-answers.elf)
endif()

if(NOT RAINBOW_SANITIZE)
    add_executable(rollo_every_backend every_backend.c known_answers.c)
    target_link_libraries(rollo_every_backend PRIVATE rainbow_core)
    set_target_properties(rollo_every_backend PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
    rainbow_test(rollo_constant_time COMMAND valgrind --quiet --error-exitcode=1 $<TARGET_FILE:rollo_every_backend>)
endif()
