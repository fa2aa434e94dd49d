// OpenSSL's Ed25519 and X25519, which ours must agree with.
#pragma once

#include <openssl/evp.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

namespace oracle {

using Key = std::array<uint8_t, 32>;
using Signature = std::array<uint8_t, 64>;
using Message = std::vector<uint8_t>;

using KeyHandle = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using DigestHandle = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

inline void require(int result) {
    if (result != 1) throw std::runtime_error("OpenSSL failed");
}

inline KeyHandle load_secret(int type, const Key &key) {
    return {EVP_PKEY_new_raw_private_key(type, nullptr, key.data(), key.size()), EVP_PKEY_free};
}

inline KeyHandle load_public(int type, const Key &key) {
    return {EVP_PKEY_new_raw_public_key(type, nullptr, key.data(), key.size()), EVP_PKEY_free};
}

inline Key public_key(int type, const Key &secret) {
    Key out;
    size_t size = out.size();
    require(EVP_PKEY_get_raw_public_key(load_secret(type, secret).get(), out.data(), &size));
    return out;
}

inline Signature sign(const Key &seed, const Message &message) {
    const DigestHandle context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    require(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr,
                               load_secret(EVP_PKEY_ED25519, seed).get()));
    Signature out;
    size_t size = out.size();
    require(EVP_DigestSign(context.get(), out.data(), &size, message.data(), message.size()));
    return out;
}

inline bool verify(const Key &key, const Signature &signature, const Message &message) {
    const DigestHandle context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    require(EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr,
                                 load_public(EVP_PKEY_ED25519, key).get()));
    return EVP_DigestVerify(context.get(), signature.data(), signature.size(), message.data(),
                            message.size()) == 1;
}

// Nothing if the peer's key is of small order.
inline std::optional<Key> x25519(const Key &secret, const Key &peer) {
    const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(
        EVP_PKEY_CTX_new(load_secret(EVP_PKEY_X25519, secret).get(), nullptr), EVP_PKEY_CTX_free);
    require(EVP_PKEY_derive_init(context.get()));
    require(EVP_PKEY_derive_set_peer(context.get(), load_public(EVP_PKEY_X25519, peer).get()));
    Key out;
    size_t size = out.size();
    if (EVP_PKEY_derive(context.get(), out.data(), &size) != 1) return std::nullopt;
    return out;
}

} // namespace oracle
