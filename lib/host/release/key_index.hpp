// A policy's keys, judged once, so that a verdict costs nothing for the keys that did not sign.
#pragma once

#include "rainbow/verify.hpp"

#include <mutex>

namespace rainbow {

class KeyIndex {
public:
    class Entry {
    public:
        Entry(TrustedKey key, size_t owner_number, std::optional<Refusal> why, bool prepare)
            : trusted(std::move(key)), owner(owner_number), refusal(std::move(why)), prepare_(prepare) {}

        // Throws as PublicKey::check does.
        void check(const Signature &signature) const;

        const TrustedKey trusted;
        const size_t owner;
        // Why no signature of this key counts.
        const std::optional<Refusal> refusal;

    private:
        bool prepare_;
        mutable std::mutex mutex_;
        mutable std::optional<PublicKey> prepared_;
    };

    // With `prepare`, a key is laid out to verify faster when it is first used.
    KeyIndex(const Policy &policy, bool prepare);

    // Null for a key that is not trusted.
    const Entry *find(const Fingerprint &fingerprint) const;
    Refusal refuse_unknown(const Fingerprint &signer) const;

private:
    std::map<Fingerprint, Entry> entries_;
    std::map<Fingerprint, Revocation> revoked_;
    std::string trusted_;
};

// The first few, so that a message stays short.
std::string some_fingerprints(std::span<const TrustedKey> keys);

} // namespace rainbow
