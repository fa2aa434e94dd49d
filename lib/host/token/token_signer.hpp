// A key on a token, as a Signer.
#pragma once

#include "rainbow/signer.hpp"
#include "token/client.hpp"

namespace rainbow::token {

// For one thread at a time, like its client, which must be unlocked and outlive it.
class TokenSigner : public Signer {
public:
    TokenSigner(Client &client, PublicKey key) : client_(client), key_(std::move(key)) {}

    // Throws a Failure unless the token returns this key's good signature of exactly this subject.
    Signature sign(const Subject &subject) override;
    // What the latest signature cost, by the token's own counter.
    uint64_t cycles() const { return cycles_; }

private:
    Client &client_;
    PublicKey key_;
    uint64_t cycles_ = 0, counter_ = 0;
};

} // namespace rainbow::token
