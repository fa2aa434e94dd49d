// A quorum is any large enough group of blocks among which no claim but `time` has two values.
#pragma once

#include "rainbow/signature.hpp"

namespace rainbow {

// A block that passes by itself.
struct Vote {
    size_t owner;
    const Claims *claims;
};

// The first claim but `time` to which the two give different values.
std::optional<std::string> disputed_claim(const Claims &a, const Claims &b);

// For each vote, the most distinct owners in a group that has it and disputes no claim.
std::vector<size_t> support_for(std::span<const Vote> votes);

} // namespace rainbow
