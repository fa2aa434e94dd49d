// A token's record of its recent signatures.
#pragma once

#include "token/client.hpp"

namespace rainbow::token {

struct LogEntry {
    uint64_t counter;
    Fingerprint fingerprint;
    std::array<uint8_t, 32> statement_hash;

    // The record was damaged in flash, so all that is known is that its counter is used up.
    bool lost() const { return fingerprint == Fingerprint{} && statement_hash == Fingerprint{}; }
};

enum class Presence {
    present,
    absent,       // it bears this token's name, but the token logged something else or has not counted so far
    other_signer, // it bears another token's name, or a key file's
    older,        // than the oldest entry that the token still has
    lost,
};

struct AuditLog {
    Identity identity;
    rb_log_position head;
    std::vector<LogEntry> entries; // newest first, with no counter left out

    // Whether it goes back to the token's first signature.
    bool complete() const { return entries.size() == head.counter; }
    Presence find(const Signature &signature) const;
};

// Throws Origin::rejected unless the entries chain up to a head that the token signed just now.
AuditLog read_log(Client &client);

} // namespace rainbow::token
