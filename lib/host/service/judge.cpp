#include "service/judge.hpp"

#include "rainbow/trust.hpp"
#include "release/claim_rules.hpp"

#include <algorithm>

namespace rainbow::service {
namespace {

Json refusal_json(const Refusal &refusal) {
    return Json::object({{"rule", rule_name(refusal.rule)},
                         {"message", refusal.message},
                         {"expected", refusal.expected},
                         {"found", refusal.found}});
}

} // namespace

// The service's keys do not join a trust file's, where they would count towards its threshold.
Judge::Judge(const Config &config, const Keyring &ring) {
    if (!config.trust.empty()) policy_ = Trust::load(config.trust).policy(config.trust);
    policy_.allow_weak = config.allow_weak;
    for (TrustedKey &each : policy_.keys) {
        const ServiceKey *own = ring.find(each.key.fingerprint());
        each.key = own != nullptr ? own->key : each.key.prepared();
    }
    for (const ServiceKey &own : ring.keys) {
        if (config.trust.empty()) policy_.keys.push_back({own.key});
        if (policy_.revocation_of(own.key) != nullptr) revoked_.insert(own.key.fingerprint());
    }
    for (const TrustedKey &each : policy_.keys)
        if (policy_.revocation_of(each.key) == nullptr) sound_.insert(each.key.fingerprint());
}

Verdict Judge::judge(const VerifyRequest &request) const {
    Policy policy = policy_;
    policy.expected = request.expected;
    policy.min_version = request.min_version;
    // Looking a key up among the revoked means hashing it, which was done once already.
    if (std::ranges::all_of(request.signatures,
                            [&](const Signature &each) { return trusts(each.statement().fingerprint); }))
        policy.revoked.clear();
    Verdict verdict = verify(policy, request.signatures, {request.kind, {request.digest}});
    if (verdict.refusal && verdict.refusal->origin != Origin::rejected)
        throw Problem(400, "malformed-request", verdict.refusal->message);
    return verdict;
}

Json Judge::describe(const VerifyRequest &request, const Verdict &verdict) const {
    Json blocks = Json::array();
    for (size_t i = 0; i < verdict.blocks.size(); i++) {
        const BlockVerdict &block = verdict.blocks[i];
        Json entry = Json::object({{"fingerprint", to_hex(request.signatures[i].statement().fingerprint)},
                                   {"valid", !block.refusal}});
        if (!block.key_name.empty()) entry.set("name", block.key_name);
        if (block.refusal) entry.set("refusal", refusal_json(*block.refusal));
        blocks.push(std::move(entry));
    }
    Json document = Json::object({{"valid", verdict.accepted()}});
    if (verdict.refusal) document.set("refusal", refusal_json(*verdict.refusal));
    document.set("claims", claims_json(verdict.claims)).set("distinct_keys", verdict.distinct_keys);
    document.set("threshold", policy_.threshold).set("signatures", std::move(blocks));
    document.set("warnings", Json::array(verdict.warnings));
    return document;
}

} // namespace rainbow::service
