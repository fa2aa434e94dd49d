// What a careless or hostile host may send, on both kinds of token.
#include "firmware/fixture.hpp"

namespace rig {
namespace {

class Wire : public Bench<Token> {
protected:
    Frame deliver(const Frame &frame) {
        token.send(in(frame.wire()));
        return client.await(frame.sequence);
    }

    void expect_locked_but_well() {
        client.connect();
        EXPECT_EQ(try_to_sign(), RB_TOKEN_LOCKED);
        ASSERT_EQ(client.unlock(PIN), RB_TOKEN_OK);
        client.sign(key(0));
    }
};

TEST_F(Wire, AChangedReplayedOrReorderedFrameClosesTheChannel) {
    const Bytes message = encode(request(RB_GET_INFO));
    furnish();
    Frame frame = client.seal(message);
    frame.payload[0] ^= 1;
    EXPECT_TRUE(deliver(frame).is_error(RB_TOKEN_NO_CHANNEL));
    frame.payload[0] ^= 1;
    EXPECT_TRUE(deliver(frame).is_error(RB_TOKEN_NO_CHANNEL));
    expect_locked_but_well();

    frame = client.seal(message);
    EXPECT_EQ(deliver(frame).type, RB_FRAME_REPLY);
    EXPECT_TRUE(deliver(frame).is_error(RB_TOKEN_NO_CHANNEL));
    expect_locked_but_well();

    client.seal(message);
    EXPECT_TRUE(deliver(client.seal(message)).is_error(RB_TOKEN_NO_CHANNEL));
    expect_locked_but_well();
}

TEST_F(Wire, ARecordedConversationCannotBePlayedAgain) {
    const Frame init = client.seal(encode([] {
        rb_request set = request(RB_INIT);
        set.new_pin = pin(PIN);
        return set;
    }()));
    client.connect();
    EXPECT_TRUE(deliver(init).is_error(RB_TOKEN_NO_CHANNEL));
    EXPECT_EQ(client.hello().state, RB_STATE_BLANK);
}

TEST_F(Wire, ABadOfferOpensNothing) {
    Bytes small_order = Client::offer(), spare_bits = Client::offer();
    std::fill_n(small_order.begin(), RB_CURVE_KEY_SIZE, 0);
    spare_bits.back() = 0xFF;
    for (const Bytes &offer : {Bytes(), Bytes(Client::offer().size() + 1), small_order, spare_bits})
        EXPECT_TRUE(client.exchange(RB_FRAME_OFFER, offer).is_error(RB_TOKEN_BAD_REQUEST));
    EXPECT_TRUE(deliver(client.seal({RB_GET_INFO})).is_error(RB_TOKEN_NO_CHANNEL));
}

TEST_F(Wire, AClientKilledInMidFrameLeavesTheTokenUsableAtOnce) {
    const Bytes whole = Frame{RB_FRAME_OFFER, 1, Client::offer()}.wire();
    for (const size_t size : {1u, 2u, 11u, 63u, 64u, 65u, 128u, 700u}) {
        token.send({whole.data(), size});
        EXPECT_EQ(client.hello().health, RB_TOKEN_OK);
    }
}

TEST_F(Wire, ADamagedOrOversizedFrameGetsAnError) {
    furnish();
    Bytes damaged = Frame{RB_FRAME_HELLO, 0x01010101, {}}.wire(), endless(3 * RB_FRAME_MAX_WIRE, 0xFF);
    damaged[7] ^= 0x10;
    endless.push_back(0);
    for (const Bytes &bytes : {damaged, endless}) {
        token.send(in(bytes));
        EXPECT_TRUE(client.await(0).is_error(RB_TOKEN_BAD_FRAME));
        EXPECT_TRUE(deliver(client.seal({RB_GET_INFO})).is_error(RB_TOKEN_NO_CHANNEL));
        expect_locked_but_well();
    }
}

TEST_F(Wire, NoiseAndFramesOfEveryTypeChangeNothing) {
    furnish();
    const Bytes store = token.store();
    Random random(1);
    for (unsigned type = 0; type < 256; type++) {
        token.send(in(random.bytes(random.below(300))));
        client.send(uint8_t(type),
                    random.bytes(type % 16 == 3 ? unsigned{RB_FRAME_MAX_PAYLOAD} : random.below(100)));
        ASSERT_EQ(client.hello().health, RB_TOKEN_OK);
    }
    EXPECT_TRUE(token.store() == store);
    expect_locked_but_well();
}

TEST_F(Wire, AMalformedRequestIsRefusedAndTheChannelStays) {
    furnish();
    const Bytes store = token.store(), sign = encode(sign_request(key(0).id));
    EXPECT_EQ(client.call(Bytes{0}).status, RB_TOKEN_UNKNOWN_COMMAND);
    EXPECT_EQ(client.call(Bytes(RB_MAX_MESSAGE, 0xFF)).status, RB_TOKEN_UNKNOWN_COMMAND);
    for (uint8_t command = RB_GET_INFO; command <= RB_READ_LOG; command++)
        EXPECT_EQ(client.call(Bytes(RB_MAX_MESSAGE, command)).status, RB_TOKEN_BAD_REQUEST) << +command;
    for (size_t size = 1; size < sign.size(); size++)
        EXPECT_EQ(client.call(copy({sign.data(), size})).status, RB_TOKEN_BAD_REQUEST) << size;
    EXPECT_TRUE(token.store() == store);
    client.sign(key(0));
}

// Each kind waits for a touch until input comes, so nothing here depends on timing.
TEST_F(Wire, ARequestCanBeCancelledAndThenLeavesNoMark) {
    furnish(0);
    ASSERT_EQ(client.import(key(0), true), RB_TOKEN_OK);
    const Frame frame = client.seal(encode(sign_request(key(0).id)));
    token.send(in(frame.wire()));
    client.send(RB_FRAME_CANCEL);
    EXPECT_EQ(client.unseal(client.await(frame.sequence)).status, RB_TOKEN_CANCELLED);
    EXPECT_EQ(client.info().counter, 0u);
    EXPECT_TRUE(client.info().unlocked);

    token.send(in(client.seal(encode(sign_request(key(0).id))).wire()));
    const rb_info info = client.hello();
    EXPECT_EQ(info.counter, 0u);
    EXPECT_FALSE(info.unlocked);
}

} // namespace
} // namespace rig
