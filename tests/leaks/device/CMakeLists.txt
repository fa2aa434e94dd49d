add_executable(test-leaky-token planted.c ${PROJECT_SOURCE_DIR}/device-firmware/app/main.c)
target_compile_definitions(test-leaky-token PRIVATE $<TARGET_PROPERTY:token,COMPILE_DEFINITIONS>)
target_link_libraries(test-leaky-token PRIVATE rainbow_token_app rainbow_engine rainbow_startup)
target_link_options(test-leaky-token PRIVATE LINKER:--wrap=rb_ed25519_sign)
