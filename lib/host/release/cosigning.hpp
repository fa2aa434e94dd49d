// What a new signature does with the blocks that its file already has.
#pragma once

#include "rainbow/verify.hpp"

namespace rainbow {

// Other keys' blocks, but for those that are known to sign other bytes. Throws if they leave no room.
std::vector<Signature> blocks_to_keep(std::vector<Signature> old, const Target &target,
                                      const Fingerprint &own);
// Throws unless every block signs just what `target` is.
void require_same_subject(std::span<const Signature> blocks, const Target &target);

// `given`, and the claims but `time` of the blocks that count in `verdict`. Throws if those disagree.
// A block that contradicts `given` is about something else, such as another channel, and gives nothing:
// unless it is the only one, and `may_overrule` says that the signer chose its key.
Claims inherit_claims(std::span<const Signature> blocks, const Verdict &verdict, const Claims &given,
                      bool may_overrule);
// The claims but `time` that some block has and `claims` lacks.
std::vector<std::string> claims_lacking(std::span<const Signature> blocks, const Claims &claims);

} // namespace rainbow
