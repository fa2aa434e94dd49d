// The EVP interface would first load OpenSSL's providers, which takes longer than verifying a small image.
// These older calls run the same assembly.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "crypto/primitives.hpp"

#include <openssl/sha.h>

namespace rainbow {

struct Hasher::State {
    union {
        SHA256_CTX narrow;
        SHA512_CTX wide;
    };
    Hash hash;
    uint64_t size;
};

Hasher::Hasher(Hash hash) : state_(std::make_unique<State>()) {
    state_->hash = hash;
    if (hash == Hash::sha256)
        SHA256_Init(&state_->narrow);
    else
        SHA512_Init(&state_->wide);
}

Hasher::Hasher(Hasher &&) noexcept = default;

Hasher::~Hasher() {
    if (state_) rb_wipe(state_.get(), sizeof(State));
}

void Hasher::add(ByteView bytes) {
    state_->size += bytes.size();
    if (state_->hash == Hash::sha256)
        SHA256_Update(&state_->narrow, bytes.data(), bytes.size());
    else
        SHA512_Update(&state_->wide, bytes.data(), bytes.size());
}

Digest Hasher::finish() {
    Digest digest{state_->hash, Bytes(hash_size(state_->hash)), state_->size};
    if (state_->hash == Hash::sha256)
        SHA256_Final(digest.value.data(), &state_->narrow);
    else
        SHA512_Final(digest.value.data(), &state_->wide);
    return digest;
}

std::array<uint8_t, 32> sha256(ByteView bytes) {
    std::array<uint8_t, 32> digest{};
    std::copy_n(digest_bytes(bytes).value.begin(), digest.size(), digest.begin());
    return digest;
}

} // namespace rainbow
