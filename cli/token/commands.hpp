// The subcommands of `rainbow token`.
#pragma once

#include "frame/command.hpp"

namespace rainbow::cli {

Command token_init_command();
Command token_check_pin_command();
Command token_change_pin_command();
Command token_reset_command();
Command token_lock_debug_command();

Command token_list_command();
Command token_info_command();
Command token_doctor_command();
Command token_log_command();

Command token_keys_command();
Command token_import_command();
Command token_handle_command();
Command token_delete_command();

} // namespace rainbow::cli
