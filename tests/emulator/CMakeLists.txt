# Programs that link this must name virtual_token too, to get its objects.
add_library(in_process_token STATIC in_process.cpp)
target_link_libraries(in_process_token PUBLIC virtual_token firmware_rig)

rainbow_gtest(emulator_usb_rules SOURCES usb_rules_test.cpp LIBRARIES in_process_token virtual_token)
rainbow_pytest(emulator_core test_core.py)
rainbow_pytest(emulator_peripherals test_peripherals.py)
rainbow_pytest(emulator_link test_link.py LABELS sanitize)
rainbow_pytest(emulator_run test_run.py)
rainbow_pytest(emulator_image test_image.py)
