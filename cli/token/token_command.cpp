#include "token/commands.hpp"
#include "token/token_cli.hpp"

namespace rainbow::cli {

Command token_command() {
    return {
        .name = "token",
        .summary = "Set up and inspect a token, and manage its keys",
        .description =
            "A token keeps secret keys and signs with them; no command gets one out again. Give it a PIN "
            "with `token init`, then put a key on it with `keygen --token usb` or `token import`.\n\n"
            "With no board at hand, --token emu:FILE runs the real firmware in an emulator.",
        .subcommands = {token_init_command(), token_list_command(), token_info_command(),
                        token_keys_command(), token_import_command(), token_handle_command(),
                        token_delete_command(), token_check_pin_command(), token_change_pin_command(),
                        token_log_command(), token_reset_command(), token_lock_debug_command(),
                        token_doctor_command()},
    };
}

} // namespace rainbow::cli
