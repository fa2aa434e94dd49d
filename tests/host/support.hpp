#pragma once

#include "rainbow/signer.hpp"
#include "rainbow/verify.hpp"

#include <gtest/gtest.h>

namespace rainbow::test {

inline const ByteView image = as_bytes("a firmware image");

inline Subject subject_of_image(Claims claims = {}) {
    return {Kind::file, digest_bytes(image), std::move(claims)};
}

inline Signature sign_image(const KeyPair &pair, Claims claims = {}) {
    return sign_checked(*make_signer(pair.secret_key), pair.public_key, subject_of_image(std::move(claims)));
}

// Nothing if the call succeeds.
template <class Call>
std::optional<Origin> failure_of(Call call) {
    try {
        call();
        return std::nullopt;
    } catch (const Error &error) {
        return error.origin();
    }
}

} // namespace rainbow::test
