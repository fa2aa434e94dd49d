// Finding what keeps a token from working. It sends no PIN and changes nothing.
#pragma once

#include "token/connect.hpp"
#include "token/known_tokens.hpp"

namespace rainbow::token {

struct Finding {
    enum class Level { ok, warning, problem };

    std::string token; // its address
    std::string check;
    Level level;
    std::string message;
    std::string fix = {};
};

// With the address `usb`, examines every token that is plugged in. With a handle, also whether one of them
// could sign with its key.
std::vector<Finding> diagnose(const Address &address, const Patience &patience, const KnownTokens &known,
                              const std::optional<Handle> &handle);

// What is wrong with leaving the debug port or the factory bootloader open, if they are.
std::optional<Error> debug_exposure(const rb_info &info);

} // namespace rainbow::token
