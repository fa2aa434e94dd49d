// Who a token is.
#pragma once

#include "rainbow/bytes.hpp"

namespace rainbow::token {

// The Ed25519 public key with which a token proves itself. A reset makes a new one.
using Identity = std::array<uint8_t, 32>;

struct TokenId {
    // Any device can claim a serial number, so it only helps to find the token.
    std::string serial;
    Identity identity{};

    bool operator==(const TokenId &) const = default;
};

// All 64 hex digits, in either case.
inline std::optional<Identity> parse_identity(std::string_view text) {
    const auto bytes = from_hex(text);
    Identity identity;
    if (!bytes || bytes->size() != identity.size()) return std::nullopt;
    std::copy(bytes->begin(), bytes->end(), identity.begin());
    return identity;
}

} // namespace rainbow::token
