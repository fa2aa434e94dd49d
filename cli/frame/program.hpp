// From argv to an exit code.
#pragma once

#include "frame/command.hpp"

namespace rainbow::cli {

// `start_trace` is called under --verbose.
int run_program(const Command &root, int argc, char **argv, void (*start_trace)());

} // namespace rainbow::cli
