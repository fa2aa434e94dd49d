// Manual pages and shell completion, written from the table of commands so that they cannot fall behind it.
#pragma once

#include "frame/command.hpp"

namespace rainbow::cli {

struct NamedCommand {
    std::string path; // "rainbow trust add"
    const Command *command;
};

// The command, and all that are under it.
std::vector<NamedCommand> flatten(const Command &command, const std::string &path);
// Its own options and those of every command, without operands.
std::vector<Option> named_options(const Command &command);
bool takes_file(const Option &option);
bool takes_file_operand(const Command &command);
// `text` with each of `characters` preceded by a backslash.
std::string escaped(std::string_view text, std::string_view characters);

// rainbow(1) has the overview. Every other page has one command and those under it.
std::string overview_page(const Command &root);
std::string command_page(const Command &command, const std::string &path);

// `root` may also be a program with no commands under it.
std::string bash_completion(const Command &root);
std::string zsh_completion(const Command &root);
std::string fish_completion(const Command &root);

} // namespace rainbow::cli
