// Keeping keys and signing with them, on both kinds of token.
#include "firmware/fixture.hpp"

namespace rig {
namespace {

using Keys = Bench<Token>;

rb_request generate_request(const std::string &scheme) {
    rb_request result = request(RB_GENERATE_KEY);
    scheme.copy(result.generate_key.scheme, RB_MAX_SCHEME_NAME);
    result.generate_key.hybrid = true;
    return result;
}

TEST_F(Keys, AnImportNeverReplacesOne) {
    furnish();
    rb_request impostor = import_request(key(1), true);
    std::ranges::copy(key(0).id, impostor.import_key.key.fingerprint);
    EXPECT_EQ(client.status(impostor), RB_TOKEN_KEY_EXISTS);
    EXPECT_FALSE(client.keys().at(0).touch);
    client.sign(key(0));
}

TEST_F(Keys, ABadImportStoresNothing) {
    furnish(0);
    rb_request import = import_request(key(0));
    import.import_key.seeds.size--;
    EXPECT_EQ(client.status(import), RB_TOKEN_BAD_REQUEST);
    for (const char *scheme : {"", "rainbow-I", "rainbow-r1-Ia", "RAINBOW-I-CLASSIC"}) {
        import = import_request(key(0));
        std::strncpy(import.import_key.key.scheme, scheme, RB_MAX_SCHEME_NAME);
        EXPECT_EQ(client.status(import), RB_TOKEN_UNKNOWN_SCHEME) << scheme;
    }
    EXPECT_TRUE(client.keys().empty());
}

TEST_F(Keys, ADeletedOneIsGoneAndTheOthersStay) {
    furnish(3);
    client.sign(key(1));
    const Bytes sealed = sealed_secrets(token.store(), 1);
    ASSERT_EQ(client.remove(key(1).id), RB_TOKEN_OK);
    EXPECT_FALSE(holds_trace_of(token.store(), sealed));
    EXPECT_EQ(try_to_sign(key(1)), RB_TOKEN_NO_SUCH_KEY);
    EXPECT_EQ(client.remove(key(1).id), RB_TOKEN_NO_SUCH_KEY);
    restart_and_unlock();
    EXPECT_EQ(client.sign(key(0)), 2u);
    EXPECT_EQ(client.sign(key(2)), 3u);
}

TEST_F(Keys, SixtyFourFit) {
    const Key &model = key(0, "rainbow-I-classic", false);
    const auto import_as = [&](uint8_t number) {
        rb_request import = import_request(model);
        import.import_key.key.fingerprint[0] = uint8_t(model.id[0] + number);
        return client.status(import);
    };
    furnish(0);
    ASSERT_EQ(client.info().key_capacity, 64);
    for (uint8_t number = 64; number-- > 0;) ASSERT_EQ(import_as(number), RB_TOKEN_OK);
    EXPECT_EQ(import_as(64), RB_TOKEN_FULL);
    EXPECT_EQ(client.status(generate_request("rainbow-I-classic")), RB_TOKEN_FULL);
    EXPECT_EQ(client.change_pin(OTHER_PIN), RB_TOKEN_OK);
    restart_and_unlock(OTHER_PIN);
    EXPECT_EQ(client.keys().size(), 64u);
    client.sign(model);
}

TEST_F(Keys, OneMadeOnTheTokenHasItsPublicKeysFingerprint) {
    const std::string scheme = "rainbow-I-circumzenithal";
    furnish(0);
    EXPECT_EQ(client.status(generate_request("rainbow-V-classic")), RB_TOKEN_CANNOT_DERIVE);
    const Bytes fingerprint = copy(in(client.succeed(generate_request(scheme)).fingerprint));
    EXPECT_TRUE(client.keys().at(0).made_on_token);
    const PublicKey derived = client.public_key(scheme, fingerprint);
    EXPECT_EQ(derived.fingerprint(), fingerprint);
    EXPECT_TRUE(std::ranges::count(client.progress, RB_ACTIVITY_DERIVING) > 0);

    rb_request beyond = request(RB_READ_PUBLIC_KEY);
    std::ranges::copy(fingerprint, beyond.read_public_key.fingerprint);
    beyond.read_public_key.offset = uint32_t(derived.key.size() + 1);
    EXPECT_EQ(client.status(beyond), RB_TOKEN_BAD_REQUEST);
    restart_and_unlock();
    client.sign(derived, fingerprint);
}

TEST_F(Keys, APublicKeyIsReleasedOnlyIfItHasTheStoredFingerprint) {
    furnish(0);
    rb_request misnamed = import_request(key(0)), read = request(RB_READ_PUBLIC_KEY);
    std::ranges::copy(key(1).id, misnamed.import_key.key.fingerprint);
    std::ranges::copy(key(1).id, read.read_public_key.fingerprint);
    client.succeed(misnamed);
    EXPECT_EQ(client.status(read), RB_TOKEN_FAULT);
}

TEST_F(Keys, ASignatureIsOnlyOfAWellFormedStatement) {
    const Bytes unordered = {0, 0, 0, 1, 'b', 0, 0, 0, 0, 0, 0, 0, 1, 'a', 0, 0, 0, 0};
    const Bytes newline = {0, 0, 0, 1, 'a', 0, 0, 0, 1, '\n'};
    Bytes too_long = {0, 0, 0, 1, 'a', 0, 0, 7, 248};
    too_long.resize(2049, 'x');
    std::vector<rb_request> requests(7, sign_request(key(0).id));
    requests[0].sign.kind = text("raw");
    requests[1].sign.hash_name = text("md5");
    requests[2].sign.hash_name = text("sha512");
    requests[3].sign.digest.size = 0;
    requests[4].sign.claims = in(unordered);
    requests[5].sign.claims = in(newline);
    requests[6].sign.claims = in(too_long);
    furnish();
    for (const rb_request &bad : requests) EXPECT_EQ(client.status(bad), RB_TOKEN_BAD_REQUEST);
    EXPECT_EQ(client.info().counter, 0u);

    too_long.pop_back();
    too_long[8]--;
    const Bytes digest(64);
    rb_request largest = sign_request(key(0).id);
    largest.sign.kind = text("manifest");
    largest.sign.hash_name = text("sha512");
    largest.sign.digest = in(digest);
    largest.sign.claims = in(too_long);
    EXPECT_TRUE(key(0).verifies(client.succeed(largest).signature));
}

TEST_F(Keys, TheLogNamesEachStatement) {
    furnish(2);
    std::vector<Bytes> hashes;
    for (unsigned i = 0; i < 4; i++) {
        if (i == 2) restart_and_unlock();
        EXPECT_EQ(client.sign(key(i % 2)), i + 1);
        hashes.push_back(sha256(in(client.last_statement)));
    }
    const std::vector<rb_log_entry> log = client.log();
    ASSERT_EQ(log.size(), 4u);
    for (const rb_log_entry &entry : log) {
        EXPECT_EQ(copy(in(entry.statement_hash)), hashes.at(entry.counter - 1));
        EXPECT_EQ(copy(in(entry.fingerprint)), key(unsigned(entry.counter - 1) % 2).id);
    }
}

TEST_F(Keys, AFailingNoiseSourceStopsSigningUntilItRecovers) {
    furnish();
    for (const Noise noise : {Noise::alarm, Noise::dead, Noise::stuck}) {
        SCOPED_TRACE(int(noise));
        const uint64_t counter = client.info().counter;
        token.set_noise(noise);
        // Words that were drawn while it worked may still wait in its queue.
        rb_token_status status = RB_TOKEN_OK;
        uint64_t made = 0;
        while (made <= 4 && (status = try_to_sign()) == RB_TOKEN_OK) made++;
        EXPECT_EQ(status, RB_TOKEN_NO_RANDOM);
        EXPECT_EQ(client.change_pin(OTHER_PIN), RB_TOKEN_NO_RANDOM);
        EXPECT_EQ(client.status(generate_request("rainbow-I-classic")), RB_TOKEN_NO_RANDOM);
        EXPECT_EQ(client.hello().health, RB_TOKEN_NO_RANDOM);
        EXPECT_TRUE(client.exchange(RB_FRAME_OFFER, Client::offer()).is_error(RB_TOKEN_NO_RANDOM));

        token.set_noise(Noise::ok);
        for (int greetings = 0; greetings < 5 && client.hello().health != RB_TOKEN_OK;) greetings++;
        client.connect();
        ASSERT_EQ(client.unlock(PIN), RB_TOKEN_OK);
        EXPECT_EQ(client.sign(key(0)), counter + made + 1);
    }
}

} // namespace
} // namespace rig
