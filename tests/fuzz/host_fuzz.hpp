// What the fuzzers of the host's readers share.
#pragma once

#include "rainbow/error.hpp"

#include <cstdlib>
#include <optional>

namespace rainbow::fuzz {

inline void demand(bool property) {
    if (!property) std::abort();
}

// Nothing if the reader refuses the input. Any other way to fail is a fault.
template <class Read>
auto attempt(Read read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const Error &error) {
        demand(error.origin() == Origin::input || error.origin() == Origin::rejected);
        return std::nullopt;
    }
}

} // namespace rainbow::fuzz
