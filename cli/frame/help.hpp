// The text of --help.
#pragma once

#include "frame/command.hpp"

namespace rainbow::cli {

// `path` is the words that name the command, such as "rainbow trust add".
std::string help_text(const Command &command, const std::string &path);
// What follows the path: "-k FILE [OPTIONS] FILE...".
std::string synopsis(const Command &command);
// "-k, --key FILE".
std::string option_label(const Option &option);

} // namespace rainbow::cli
