// What only a caller of the library can reach. The command line's tests cover the rest.
#include "host/support.hpp"

#include <thread>

#include <fstream>

namespace rainbow::test {
namespace {

KeyPair small_pair(bool hybrid = true) {
    return KeyPair::generate(Scheme::parse("uov-Ip-pkc"), hybrid);
}

TEST(Signer, PreparedKeysWorkFromSeveralThreads) {
    for (const char *name : {"rainbow-I-circumzenithal", "uov-Is-pkc-skc"}) {
        const KeyPair pair = KeyPair::generate(Scheme::parse(name));
        const auto signer = make_prepared_signer(pair.secret_key);
        const Policy policy{.keys = {{pair.public_key.prepared()}}};
        const auto work = [&] {
            for (int i = 0; i < 5; i++) {
                const Signature signature = sign_checked(*signer, pair.public_key, subject_of_image());
                EXPECT_TRUE(verify_bytes(policy, {&signature, 1}, Kind::file, image).accepted());
            }
        };
        const std::jthread first(work), second(work);
    }
}

struct Replayer : Signer {
    explicit Replayer(Signature signature) : answer(std::move(signature)) {}
    Signature sign(const Subject &) override { return answer; }
    Signature answer;
};

TEST(Signer, IsNotTrusted) {
    const KeyPair pair = small_pair();
    const auto outcome = [&](const Signature &answer) {
        Replayer signer(answer);
        return failure_of([&] {
            sign_checked(signer, pair.public_key, subject_of_image({{"version", "2"}}));
        });
    };
    const Signature right = sign_image(pair, {{"version", "2"}});
    EXPECT_EQ(outcome(right), std::nullopt);
    EXPECT_EQ(outcome(sign_image(pair, {{"version", "1"}})), Origin::token);
    EXPECT_EQ(outcome(sign_image(small_pair(), {{"version", "2"}})), Origin::token);
    EXPECT_EQ(outcome({right.statement_bytes(), right.multivariate(), {}}), Origin::token);
}

TEST(Signer, RefusesADigestOfTheWrongLength) {
    Subject subject = subject_of_image();
    subject.digest.hash = Hash::sha512;
    EXPECT_EQ(failure_of([&] { make_signer(small_pair().secret_key)->sign(subject); }), Origin::input);
}

TEST(Verify, FailsClosed) {
    const KeyPair pair = small_pair();
    const std::vector<Signature> signatures{sign_image(pair)};
    const Policy policy{.keys = {{pair.public_key}}};
    EXPECT_TRUE(verify(policy, signatures, {Kind::file, {digest_bytes(image)}}).accepted());
    EXPECT_FALSE(verify(policy, signatures, {Kind::file, {}}).accepted());
    EXPECT_FALSE(verify(policy, signatures, {Kind::file, {digest_bytes(image, Hash::sha512)}}).accepted());
    EXPECT_FALSE(verify_bytes(policy, {}, Kind::file, image).accepted());
    EXPECT_FALSE(verify_bytes({}, signatures, Kind::file, image).accepted());
    for (const Policy &senseless :
         {Policy{.keys = policy.keys, .threshold = 0}, Policy{.keys = policy.keys, .min_version = "new"}})
        EXPECT_EQ(failure_of([&] { (void)verify_bytes(senseless, signatures, Kind::file, image); }),
                  Origin::input);
}

TEST(Verify, AVerdictThatWasNeverFilledInIsARejection) {
    EXPECT_FALSE(Verdict().accepted());
}

TEST(Verify, ARejectionCarriesNoClaims) {
    const KeyPair pair = small_pair();
    const Signature signature = sign_image(pair, {{"product", "sensor"}});
    const Verdict verdict =
        verify_bytes({.keys = {{pair.public_key}}, .threshold = 2}, {&signature, 1}, Kind::file, image);
    EXPECT_FALSE(verdict.accepted());
    EXPECT_TRUE(verdict.claims.empty());
}

TEST(Policy, KeysThatShareHalvesThroughAThirdAreOne) {
    const PublicKey a = small_pair().public_key, b = small_pair().public_key, c = small_pair().public_key;
    const PublicKey bridge(a.scheme(), a.multivariate(), b.ed25519());
    const PublicKey plain = small_pair(false).public_key, other_plain = small_pair(false).public_key;
    const std::vector<size_t> owners =
        Policy{.keys = {{a}, {b}, {c}, {bridge}, {plain}, {other_plain}}}.owners();
    EXPECT_EQ(owners[0], owners[1]);
    EXPECT_EQ(owners[0], owners[3]);
    EXPECT_NE(owners[0], owners[2]);
    EXPECT_NE(owners[4], owners[5]);
}

TEST(PublicKey, ADeferredOneFailsClosedIfItsFileChanges) {
    const KeyPair pair = small_pair();
    const Signature signature = sign_image(pair);
    const std::string path = testing::TempDir() + to_hex(pair.public_key.fingerprint());
    const auto accepts = [&](const PublicKey &stored) {
        std::ofstream(path) << stored.to_pem();
        const Policy policy{.keys = {{pair.public_key.deferred(path)}}};
        return verify_bytes(policy, {&signature, 1}, Kind::file, image).accepted();
    };
    EXPECT_TRUE(accepts(pair.public_key));
    EXPECT_FALSE(accepts(PublicKey(pair.public_key.scheme(), pair.public_key.multivariate(), {})));
    std::remove(path.c_str());
}

TEST(KeyFile, NoChangedByteOrCutOpensAnUnencryptedKey) {
    const Secret text = KeyFile::seal(small_pair().secret_key, {}).to_pem();
    ASSERT_EQ(failure_of([&] { KeyFile::from_pem(text).open({}); }), std::nullopt);
    for (size_t at = 0; at + 1 < text.size(); at++) {
        Secret changed = text;
        changed[at] ^= 0x40;
        EXPECT_EQ(failure_of([&] { KeyFile::from_pem(changed); }), Origin::input) << at;
        EXPECT_EQ(failure_of([&] { KeyFile::from_pem(ByteView(text).first(at)); }), Origin::input) << at;
    }
}

} // namespace
} // namespace rainbow::test
