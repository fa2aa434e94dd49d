// The commands. Each returns the exit status or throws one of the errors in core/errors.hpp.
#pragma once

#include "front/options.hpp"

#include <functional>

namespace emu {

int bench_command(const Options &options);
// `argv` is the emulator's own, since it starts itself again.
int run_command(const Options &options, char **argv);
int redir_command(const Options &options);
int control_command(const Options &options);
// Reports its errors over the link, those in its options too.
int link_command(const std::function<Options()> &parse);

} // namespace emu
