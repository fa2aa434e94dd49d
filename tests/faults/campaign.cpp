#include "faults/campaign.hpp"

#include "curve25519/curve25519.h"
#include "envelope/envelope.h"

namespace faults {

using rig::Bytes;
using rig::copy;
using rig::in;

Campaign::Campaign(const emu::Image &image, const Situation &situation, bool with_comparison)
    : situation_(situation), key_(rig::key(1, situation.scheme)), target_{image, key_, {}}, token_(image, 1) {
    const uint32_t comparison = image.symbol("signatures_agree").address;
    if (!with_comparison) patch(token_.chip, comparison, {0x01, 0x20, 0x70, 0x47}); // movs r0, #1; bx lr
    client_.emplace(token_.start());
    rig::require(client_->import(key_) == RB_TOKEN_OK, "the token takes the key");
    if (situation.warm) client_->sign(key_);
    snapshot_ = token_.save();

    Census census(token_.chip.cpu(), comparison);
    rig::Client client = *client_;
    const emu::Time start = token_.chip.now();
    token_.chip.cpu().observer = &census;
    rig::require(sign(client) == CORRECT, "without a fault the token signs as the reference does");
    token_.chip.cpu().observer = nullptr;
    rig::require(census.landmark_reached > 0, "signing reaches the comparison");
    if (situation.cached) target_.cached_key = find_cached_key();
    executions_ = census.executions();
    final_comparison_ = census.landmark_reached;
    patience_ = 3 * (token_.chip.now() - start) + 200 * emu::MILLISECOND;
}

// By the digest that the firmware keeps of it, so that a new layout cannot make the faults miss unnoticed.
std::span<uint8_t> Campaign::find_cached_key() {
    struct {
        uint8_t tag[32], digest[32];
        uint32_t size;
    } cached{};
    const std::span<uint8_t> ram = token_.chip.ram();
    memcpy(&cached, &ram[target_.image.symbol("cached").address - emu::RAM_BASE], sizeof cached);
    rig::require(cached.size > 0 && cached.size < ram.size(), "the token caches the key");
    for (size_t offset = (ram.size() - cached.size) / 64 * 64; offset > 0; offset -= 64) {
        const std::span<uint8_t> candidate = ram.subspan(offset, cached.size);
        if (rig::sha256(in(candidate)) == copy(in(cached.digest))) return candidate;
    }
    throw std::runtime_error("the cached key is not in RAM");
}

std::vector<Fault> Campaign::draw(size_t count, uint64_t seed) const {
    constexpr Kind MIX[] = {SKIP,     REGISTER, SEEDS,    CACHED_KEY, SKIP,
                            REGISTER, SKIP,     REGISTER, SKIP,       REGISTER};
    emu::Random random(seed);
    std::vector<std::pair<uint32_t, uint64_t>> left;
    std::vector<Fault> faults;
    while (faults.size() < count) {
        if (left.empty()) left.assign(executions_.begin(), executions_.end());
        std::swap(left[random.below(left.size())], left.back());
        const auto [address, executions] = left.back();
        left.pop_back();
        const Kind kind = MIX[faults.size() % std::size(MIX)];
        faults.push_back({kind == CACHED_KEY && !situation_.cached ? SEEDS : kind, address,
                          random.between(1, executions), random.next()});
    }
    return faults;
}

// Both schemes are deterministic. An empty half was not released.
bool Campaign::is_reference(const rb_sign_reply &reply) const {
    const rb_scheme *scheme = rb_scheme_find(key_.scheme.data(), key_.scheme.size());
    Bytes signature(rb_signature_size(scheme)), ed25519(RB_ED25519_SIGNATURE_SIZE);
    rig::require(rb_sign_from_seeds(rig::host(), scheme, rig::out(signature), in(key_.seeds),
                                    reply.statement) == RB_OK,
                 "the reference signs");
    rb_ed25519_sign(ed25519.data(), rig::symmetric(), key_.ed25519_seed.data(), key_.ed25519.data(),
                    reply.statement);
    return (!reply.signature.size || copy(reply.signature) == signature) &&
           (!reply.ed25519.size || copy(reply.ed25519) == ed25519);
}

Outcome Campaign::judge(const rb_sign_reply &reply) const {
    for (const rb_bytes field : {reply.statement, reply.signature, reply.ed25519, in(token_.received)})
        for (const rb_bytes secret :
             {in(std::span(key_.seeds).last(16)), in(std::span(key_.ed25519_seed).last(16))})
            if (field.size && rig::contains(copy(field), secret)) return SECRET;
    if (!is_reference(reply)) return WRONG;
    if (!reply.signature.size || !reply.ed25519.size) return GARBLED;

    const rb_sign_request asked = rig::sign_request(key_.id).sign;
    rb_statement statement;
    const bool as_asked = rb_statement_parse(&statement, reply.statement) == RB_FLAW_NONE &&
                          copy(statement.fingerprint) == key_.id && statement.kind == RB_KIND_FILE &&
                          copy(statement.digest) == copy(asked.digest) && statement.size == asked.size &&
                          copy(statement.claims) == copy(asked.claims);
    return as_asked ? CORRECT : OTHER_STATEMENT;
}

Outcome Campaign::sign(rig::Client &client) {
    token_.deadline = token_.chip.now() + patience_;
    rig::Frame frame = client.seal(rig::encode(rig::sign_request(key_.id)));
    try {
        token_.send(in(frame.wire()));
        frame = client.await(frame.sequence);
    } catch (const rig::Silence &) {
        return std::max(SILENT, judge({}));
    } catch (const emu::Detached &) {
        return std::max(SILENT, judge({}));
    } catch (const emu::Violation &) {
        return std::max(CRASHED, judge({}));
    } catch (const std::runtime_error &) {
        return judge({});
    }
    rb_reply reply;
    try {
        if (frame.type == RB_FRAME_ERROR) return REFUSED;
        reply = client.unseal(frame);
    } catch (const std::runtime_error &) {
        return judge({});
    }
    if (reply.status != RB_TOKEN_OK) return REFUSED;
    return judge(reply.command == RB_SIGN ? reply.signature : rb_sign_reply{});
}

std::optional<Trial> Campaign::run(const Fault &fault) {
    token_.restore(*snapshot_);
    rig::Client client = *client_;
    Injector injector(token_, target_, fault);
    Trial trial{sign(client), false, injector.description};
    if (!injector.struck_at) return {};
    trial.before_comparison = *injector.struck_at < final_comparison_;

    // Damage that lasts would show only in the next signature, and precedes that one's comparison.
    if (trial.outcome != CORRECT && trial.outcome != REFUSED) return trial;
    const Outcome next = sign(client);
    if (next >= OTHER_STATEMENT) return Trial{next, true, trial.description + "; in the next signature"};
    return trial;
}

} // namespace faults
