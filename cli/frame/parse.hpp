// Matches a command line against the table of commands.
#pragma once

#include "frame/command.hpp"

namespace rainbow::cli {

struct Invocation {
    const Command *command;
    std::string path; // "rainbow trust add"
    Arguments arguments = {};
    bool wants_help = false, wants_version = false;
};

// Throws a usage error.
Invocation parse_command_line(const Command &root, std::vector<std::string> words);

} // namespace rainbow::cli
