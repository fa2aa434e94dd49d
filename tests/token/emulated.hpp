// The real firmware in the emulator, for the C++ tests.
#pragma once

#include "expect.hpp"
#include "token/client.hpp"

namespace rainbow::token::test {

inline const Pin pin{Secret{'p', 'i', 'n', '-', '2', '4', '6', '8', '1', '0'}};

// Generous, since the tests that use it are not about time.
inline Patience long_patience() {
    Patience patience;
    patience.silence = std::chrono::seconds(120);
    return patience;
}

inline std::unique_ptr<Transport> power_up(const std::string &state_file) {
    const char *programs = std::getenv("RAINBOW_BIN");
    if (programs != nullptr) setenv("PATH", programs, 1);
    return open_emulator(state_file, long_patience());
}

} // namespace rainbow::token::test
