#pragma once

#include "token/token.hpp"

#include <deque>

namespace emu {

// Applies one line of docs/emulator.md's controls and returns its value, if any. Throws a SetupError.
std::string apply_control(std::deque<Token> &tokens, const std::string &line);

} // namespace emu
