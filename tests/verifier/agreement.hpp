// Puts one question to the host's verifier and to the device's.
#pragma once

#include "rainbow/keys.hpp"
#include "rainbow/signature.hpp"
#include "rainbow/verifier.h"

namespace agreement {

using rainbow::Bytes;

struct Question {
    Bytes key, signature, image;
    rainbow::Claims expected = {};
    std::optional<std::string> min_version = {};
    std::optional<rainbow::Fingerprint> pinned = {};
    bool allow_weak = false;
};

// The device's verdict. Throws std::logic_error unless the host gives the same, and the same claims.
rb_verdict ask_both(const Question &question);

// A fixed key that signs any bytes at all, well-formed or not.
class TestKey {
public:
    TestKey(rainbow::Scheme scheme, bool hybrid, uint8_t seed = 1);

    const rainbow::PublicKey &key() const { return *public_; }
    rainbow::Statement statement(const Bytes &image, const rainbow::Claims &claims = {}) const;
    Bytes sign(rainbow::ByteView statement) const;
    Question question(const Bytes &image, const rainbow::Claims &claims = {}) const;

private:
    Bytes secret_, ed25519_seed_;
    std::optional<rainbow::PublicKey> public_;
};

// Each field with its length in front, after the tag.
Bytes structure(std::string_view tag, std::initializer_list<rainbow::ByteView> fields);

} // namespace agreement
