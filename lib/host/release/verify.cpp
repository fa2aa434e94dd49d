#include "rainbow/verify.hpp"

#include "base/wording.hpp"
#include "crypto/core_call.hpp"
#include "crypto/primitives.hpp"
#include "envelope/version.h"
#include "io/input.hpp"
#include "io/paths.hpp"
#include "release/claim_rules.hpp"
#include "release/mismatch.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace rainbow {
namespace {

using Check = std::optional<Refusal>;

std::string label(const Fingerprint &fingerprint, const std::string &name) {
    return to_hex(fingerprint) + (name.empty() ? "" : " (" + quote(name) + ")");
}

Refusal refuse_revoked(const Revocation &revocation, const Fingerprint &signer) {
    const std::string relation =
        signer == revocation.fingerprint ? "" : "the key " + to_hex(signer) + ", which shares a half with ";
    return {Rule::revoked,
            "signed by " + relation + "the revoked key " + label(revocation.fingerprint, revocation.name) +
                ": " + quote(revocation.reason),
            "a key that is not revoked", to_hex(signer)};
}

Refusal refuse_unknown(const Policy &policy, const Fingerprint &signer) {
    if (const auto found = std::ranges::find(policy.revoked, signer, &Revocation::fingerprint);
        found != policy.revoked.end())
        return refuse_revoked(*found, signer);
    std::vector<std::string> trusted;
    trusted.reserve(policy.keys.size());
    for (const TrustedKey &each : policy.keys) trusted.push_back(to_hex(each.key.fingerprint()));
    const std::string instead = trusted.empty()       ? "no key is trusted"
                                : trusted.size() == 1 ? "the trusted key is " + trusted[0]
                                                      : "the trusted keys are " + join(trusted, ", ");
    return {Rule::key, "signed by the key " + to_hex(signer) + ", but " + instead, join(trusted, ", "),
            to_hex(signer)};
}

Check check_key(const Policy &policy, const PublicKey &key) {
    if (const Revocation *revocation = policy.revocation_of(key))
        return refuse_revoked(*revocation, key.fingerprint());
    if (!policy.pinned.empty() && std::ranges::count(policy.pinned, key.fingerprint()) == 0) {
        std::vector<std::string> pins;
        std::ranges::transform(policy.pinned, std::back_inserter(pins), to_hex);
        const std::string expected = join(pins, " or "), found = to_hex(key.fingerprint());
        return Refusal{Rule::fingerprint,
                       "the key's fingerprint is " + found + ", but " + expected + " is pinned", expected,
                       found};
    }
    if (key.scheme().weak() && !key.hybrid() && !policy.allow_weak)
        return Refusal{Rule::weak, key.scheme().weakness() + ", and the key has no Ed25519 half",
                       "a sound scheme or a hybrid key", key.scheme().name()};
    return {};
}

Check check_signature(const PublicKey &key, const Signature &signature) {
    try {
        key.check(signature);
        return {};
    } catch (const Error &error) {
        return Refusal{Rule::signature, error.what(), {}, {}, error.origin()};
    }
}

Check check_bytes(const Subject &subject, const Target &target) {
    if (subject.kind != target.kind)
        return Refusal{Rule::kind,
                       "it was signed as a " + kind_name(subject.kind) + ", but is being verified as a " +
                           kind_name(target.kind),
                       kind_name(target.kind), kind_name(subject.kind)};
    const Digest &wanted = subject.digest;
    const std::string hash = hash_name(wanted.hash);
    const auto found = std::ranges::find(target.digests, wanted.hash, &Digest::hash);
    if (found == target.digests.end())
        return Refusal{Rule::digest, "its " + hash + " digest was signed, and that was not given", hash};
    if (found->size != wanted.size)
        return Refusal{Rule::size,
                       "it has " + counted(found->size, "byte") + ", but the signed " +
                           kind_name(subject.kind) + " had " + std::to_string(wanted.size),
                       std::to_string(wanted.size), std::to_string(found->size)};
    if (found->value != wanted.value)
        return Refusal{Rule::digest,
                       "it has changed: its " + hash + " is " + to_hex(found->value) + ", but " +
                           to_hex(wanted.value) + " was signed",
                       to_hex(wanted.value), to_hex(found->value)};
    return {};
}

Refusal refuse_claim(Rule rule, const Claims &claims, const std::string &key, const std::string &demand,
                     const std::string &expected) {
    const auto found = claims.find(key);
    if (found == claims.end())
        return {rule, "the signature has no " + key + " claim, but " + demand, expected};
    return {rule, "the " + key + " claim is " + quote(found->second) + ", but " + demand, expected,
            found->second};
}

const char *why_unordered(rb_version_order order) {
    switch (order) {
    case RB_VERSION_UNKNOWN_SUFFIX:
        return "tools disagree on such a suffix, so it is compared only with one that differs in its numbers";
    case RB_VERSION_TWO_CONVENTIONS: return "they count from one release by different conventions";
    case RB_VERSION_TWO_COMMITS: return "they are different commits with one count";
    default: return "a version is dotted numbers, such as 1.10.0 or v2.0.0-rc.1";
    }
}

Check check_version(const Claims &claims, const std::string &minimum) {
    std::string demand = "the minimum version is " + minimum;
    if (const auto found = claims.find("version"); found != claims.end()) {
        const rb_version_order order = rb_version_compare(in(as_bytes(found->second)), in(as_bytes(minimum)));
        if (order == RB_VERSION_SAME || order == RB_VERSION_NEWER) return {};
        if (order != RB_VERSION_OLDER)
            demand += std::string(", and the two cannot be ordered: ") + why_unordered(order);
    }
    return refuse_claim(Rule::min_version, claims, "version", demand, minimum);
}

Check check_claims(const Policy &policy, const TrustedKey &trusted, const Claims &claims,
                   const Target &target) {
    if (const auto *rule = unmet_rule(trusted.required, claims)) {
        const auto &[key, allowed] = *rule;
        return refuse_claim(Rule::require, claims, key,
                            "the trust file requires " + quote_choices(allowed) + " of the key " +
                                quote(trusted.name),
                            join(allowed, " or "));
    }
    for (const auto &[key, value] : policy.expected)
        if (!claims_one_of(claims, key, {&value, 1}))
            return refuse_claim(Rule::expect, claims, key, quote(value) + " is expected", value);
    if (policy.min_version)
        if (Check refusal = check_version(claims, *policy.min_version)) return refusal;
    if (policy.check_name && (target.name.empty() || !claims_one_of(claims, "name", {&target.name, 1})))
        return refuse_claim(Rule::name, claims, "name",
                            target.name.empty() ? "the input has no name"
                                                : "the file is called " + quote(target.name),
                            target.name);
    return {};
}

Check check_block(const Policy &policy, const TrustedKey &trusted, const Signature &signature,
                  const Target &target) {
    const Subject &subject = signature.statement().subject;
    Check refusal = check_key(policy, trusted.key);
    if (!refusal) refusal = check_signature(trusted.key, signature);
    if (!refusal) refusal = check_bytes(subject, target);
    if (!refusal) refusal = check_claims(policy, trusted, subject.claims, target);
    return refusal;
}

void add_warning(Verdict &verdict, const std::string &warning) {
    if (std::ranges::count(verdict.warnings, warning) == 0) verdict.warnings.push_back(warning);
}

// One stolen key must not be able to put a claim in the verdict.
void agree_on_claims(Verdict &verdict, std::span<const Claims *const> passing, const Target &target) {
    verdict.claims = *passing.front();
    for (const Claims *claims : passing) {
        if (const auto name = claims->find("name");
            name != claims->end() && !target.name.empty() && name->second != target.name)
            add_warning(verdict, quote(target.name) + " was signed under the name " + quote(name->second));
        std::erase_if(verdict.claims, [&](const auto &claim) {
            const bool differs = !claims_one_of(*claims, claim.first, {&claim.second, 1});
            if (differs && claim.first != "time" && claims->contains(claim.first))
                add_warning(verdict, "the signers disagree on the " + claim.first + " claim");
            return differs;
        });
    }
}

// Of blocks that were all refused.
Refusal closest_refusal(const std::vector<BlockVerdict> &blocks) {
    Check closest;
    for (const BlockVerdict &block : blocks)
        if (block.refusal && (!closest || block.refusal->rule > closest->rule)) closest = block.refusal;
    return closest.value_or(Refusal{Rule::threshold, "there is no signature"});
}

void check_policy(const Policy &policy) {
    // A wrong RAINBOW_BACKEND is not the fault of any signature.
    backend();
    if (policy.threshold == 0) throw Error(Origin::input, "the threshold must be at least 1");
    if (policy.min_version && !is_version(*policy.min_version))
        throw Error(Origin::input,
                    "the minimum version " + quote(*policy.min_version) + " cannot be ordered");
}

// Only a block whose signature has passed gets as far as Rule::size, so its digest can be believed.
void explain_size(Verdict &verdict, std::span<const Signature> signatures, const ReadSome &read) {
    if (!verdict.refusal || verdict.refusal->rule != Rule::size) return;
    const auto block = std::ranges::find_if(verdict.blocks, [](const BlockVerdict &each) {
        return each.refusal && each.refusal->rule == Rule::size;
    });
    const Digest &digest =
        signatures[static_cast<size_t>(block - verdict.blocks.begin())].statement().subject.digest;
    verdict.refusal->message += explain_mismatch(read, digest.hash, digest.value);
}

} // namespace

std::vector<Fingerprint> key_halves(const PublicKey &key) {
    std::vector<Fingerprint> halves{sha256(key.multivariate())};
    if (key.hybrid()) halves.push_back(sha256(key.ed25519()));
    return halves;
}

const Revocation *Policy::revocation_of(const PublicKey &key) const {
    if (revoked.empty()) return nullptr;
    const std::vector<Fingerprint> halves = key_halves(key);
    const auto found = std::ranges::find_if(revoked, [&](const Revocation &each) {
        return each.fingerprint == key.fingerprint() ||
               std::ranges::find_first_of(halves, each.halves) != halves.end();
    });
    return found != revoked.end() ? &*found : nullptr;
}

std::vector<size_t> Policy::owners() const {
    std::vector<size_t> owner(keys.size());
    std::iota(owner.begin(), owner.end(), size_t{0});
    for (size_t i = 0; i < keys.size(); i++)
        for (size_t j = 0; j < i; j++) {
            const PublicKey &a = keys[i].key, &b = keys[j].key;
            if (as_text(a.multivariate()) == as_text(b.multivariate()) ||
                (a.hybrid() && as_text(a.ed25519()) == as_text(b.ed25519())))
                std::ranges::replace(owner, size_t{owner[i]}, size_t{owner[j]});
        }
    return owner;
}

std::vector<Hash> hashes_used(std::span<const Signature> signatures) {
    std::set<Hash> hashes;
    for (const Signature &signature : signatures) hashes.insert(signature.statement().subject.digest.hash);
    return {hashes.begin(), hashes.end()};
}

std::string rule_name(Rule rule) {
    constexpr const char *names[] = {"key",         "revoked", "fingerprint", "weak",    "signature",
                                     "kind",        "size",    "digest",      "require", "expect",
                                     "min-version", "name",    "threshold"};
    return names[static_cast<size_t>(rule)];
}

Verdict verify(const Policy &policy, std::span<const Signature> signatures, const Target &target) {
    check_policy(policy);
    const std::vector<size_t> owners = policy.owners();
    Verdict verdict;
    std::set<size_t> counted_owners;
    std::vector<const Claims *> passing;
    for (const Signature &signature : signatures) {
        const Statement &statement = signature.statement();
        const auto trusted = std::ranges::find_if(policy.keys, [&](const TrustedKey &each) {
            return each.key.fingerprint() == statement.fingerprint;
        });
        if (trusted == policy.keys.end()) {
            verdict.blocks.push_back({{}, refuse_unknown(policy, statement.fingerprint)});
            continue;
        }
        verdict.blocks.push_back({trusted->name, check_block(policy, *trusted, signature, target)});
        if (verdict.blocks.back().refusal) continue;
        if (trusted->key.scheme().weak()) add_warning(verdict, trusted->key.scheme().weakness());
        counted_owners.insert(owners[static_cast<size_t>(trusted - policy.keys.begin())]);
        passing.push_back(&statement.subject.claims);
    }

    verdict.distinct_keys = counted_owners.size();
    if (verdict.distinct_keys >= policy.threshold) {
        agree_on_claims(verdict, passing, target);
        verdict.refusal.reset();
    } else if (passing.empty()) {
        verdict.refusal = closest_refusal(verdict.blocks);
    } else {
        verdict.refusal = {Rule::threshold,
                           "the threshold is " + counted(policy.threshold, "distinct key") + ", but " +
                               std::to_string(verdict.distinct_keys) + " passed",
                           std::to_string(policy.threshold), std::to_string(verdict.distinct_keys)};
    }
    return verdict;
}

Verdict verify_file(const Policy &policy, std::span<const Signature> signatures, const std::string &path,
                    const Progress &progress) {
    const Target target{Kind::file, digest_file(path, hashes_used(signatures), progress), own_name(path)};
    Verdict verdict = verify(policy, signatures, target);
    if (!verdict.accepted() && is_regular_file(path)) {
        InputFile file(path);
        explain_size(verdict, signatures, [&](std::span<uint8_t> buffer) { return file.read(buffer); });
    }
    return verdict;
}

Verdict verify_bytes(const Policy &policy, std::span<const Signature> signatures, Kind kind, ByteView bytes,
                     const std::string &name) {
    Target target{kind, {}, name};
    for (const Hash hash : hashes_used(signatures)) target.digests.push_back(digest_bytes(bytes, hash));
    Verdict verdict = verify(policy, signatures, target);
    explain_size(verdict, signatures, [&](std::span<uint8_t> buffer) {
        const size_t count = std::min(buffer.size(), bytes.size());
        std::copy_n(bytes.begin(), count, buffer.begin());
        bytes = bytes.subspan(count);
        return count;
    });
    return verdict;
}

} // namespace rainbow
