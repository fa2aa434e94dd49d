// The standard requests of USB 2.0 chapter 9, against the real image. Test names give the section.
#include "firmware/fixture.hpp"
#include "firmware/rig/emulated_token.hpp"
#include "protocol/transport.h"

namespace rig {
namespace {

enum : uint8_t { DEVICE = 0, INTERFACE = 1, ENDPOINT = 2, READ = 0x80 };
enum : uint8_t {
    GET_STATUS = 0,
    CLEAR_FEATURE = 1,
    SET_FEATURE = 3,
    GET_DESCRIPTOR = 6,
    SET_DESCRIPTOR = 7,
    GET_CONFIGURATION = 8,
    SET_CONFIGURATION = 9,
    GET_INTERFACE = 10,
    SET_INTERFACE = 11,
    SYNCH_FRAME = 12,
};

class Usb : public Bench<EmulatedToken> {
protected:
    std::optional<Bytes> ask(uint8_t type, uint8_t request, uint16_t value, uint16_t index, uint16_t length) {
        return token.control_transfer({type, request, value, index, length}, Bytes(type & READ ? 0 : length));
    }

    std::optional<Bytes> descriptor(uint8_t kind, uint8_t index, uint16_t length = 255) {
        return ask(READ, GET_DESCRIPTOR, uint16_t(kind << 8 | index), 0, length);
    }

    std::string string(uint8_t index) {
        const Bytes wide = descriptor(3, index).value_or(Bytes());
        std::string narrow;
        for (size_t at = 2; at < wide.size(); at += 2) narrow += char(wide[at]);
        return narrow;
    }

    const Bytes done{};
};

TEST_F(Usb, Descriptors_9_4_3) {
    const Bytes device = descriptor(1, 0).value_or(done), configuration = descriptor(2, 0).value_or(done);
    ASSERT_EQ(device.size(), 18u);
    ASSERT_EQ(configuration.size(), 32u);
    EXPECT_EQ(configuration[2], configuration.size());
    EXPECT_EQ(device[8] | device[9] << 8, RAINBOW_USB_VENDOR);
    EXPECT_EQ(string(device[15]), RB_USB_PRODUCT_NAME);
    EXPECT_EQ(string(device[16]), client.info().serial);
    EXPECT_EQ(string(configuration[17]), RB_USB_INTERFACE_NAME);
    for (const uint16_t length : std::initializer_list<uint16_t>{0, 1, 8, 9, 31, 32})
        EXPECT_EQ(descriptor(2, 0, length), copy({configuration.data(), length})) << length;
    // A full-speed device has no qualifier and no other-speed configuration (9.6.2), and USB 2.0 no BOS.
    for (const uint8_t kind : Bytes{0, 4, 5, 6, 7, 15}) EXPECT_FALSE(descriptor(kind, 0)) << +kind;
    EXPECT_FALSE(descriptor(2, 1));
    EXPECT_FALSE(descriptor(3, 0xEE));
}

TEST_F(Usb, StatusAndHalt_9_4_5) {
    EXPECT_EQ(ask(READ | DEVICE, GET_STATUS, 0, 0, 2), Bytes({0, 0}));
    EXPECT_EQ(ask(READ | INTERFACE, GET_STATUS, 0, 0, 2), Bytes({0, 0}));
    EXPECT_EQ(ask(READ | ENDPOINT, GET_STATUS, 0, 0, 2), Bytes({0, 0}));
    EXPECT_FALSE(ask(READ | INTERFACE, GET_STATUS, 0, 1, 2));
    EXPECT_FALSE(ask(READ | ENDPOINT, GET_STATUS, 0, 2, 2));
    EXPECT_FALSE(ask(DEVICE, SET_FEATURE, 1, 0, 0));
    for (const uint16_t endpoint : {uint16_t{RB_USB_ENDPOINT_IN}, uint16_t{RB_USB_ENDPOINT_OUT}}) {
        EXPECT_EQ(ask(ENDPOINT, SET_FEATURE, 0, endpoint, 0), done);
        EXPECT_EQ(ask(READ | ENDPOINT, GET_STATUS, 0, endpoint, 2), Bytes({1, 0}));
        // Clearing resets the data toggle, halted or not; one packet each way flips it.
        for (int i = 0; i < 3; i++) {
            EXPECT_EQ(ask(ENDPOINT, CLEAR_FEATURE, 0, endpoint, 0), done);
            EXPECT_TRUE(client.exchange(0x7F).is_error(RB_TOKEN_BAD_REQUEST));
        }
        EXPECT_EQ(ask(READ | ENDPOINT, GET_STATUS, 0, endpoint, 2), Bytes({0, 0}));
    }
}

TEST_F(Usb, ConfigurationAndInterface_9_4_7) {
    furnish(0);
    EXPECT_EQ(ask(READ, GET_CONFIGURATION, 0, 0, 1), Bytes({1}));
    EXPECT_EQ(ask(READ | INTERFACE, GET_INTERFACE, 0, 0, 1), Bytes({0}));
    EXPECT_FALSE(ask(DEVICE, SET_CONFIGURATION, 2, 0, 0));
    EXPECT_FALSE(ask(INTERFACE, SET_INTERFACE, 1, 0, 0));
    EXPECT_TRUE(client.info().unlocked);
    for (const UsbSetup &afresh :
         {UsbSetup{DEVICE, SET_CONFIGURATION, 1, 0, 0}, {INTERFACE, SET_INTERFACE, 0, 0, 0}}) {
        EXPECT_EQ(ask(ENDPOINT, SET_FEATURE, 0, RB_USB_ENDPOINT_OUT, 0), done);
        EXPECT_EQ(token.control_transfer(afresh), done);
        EXPECT_FALSE(client.hello().unlocked);
    }
}

TEST_F(Usb, EveryOtherRequestStallsAndTheNextOneWorks_9_2_7) {
    EXPECT_FALSE(ask(DEVICE, SET_DESCRIPTOR, 0x100, 0, 18));
    EXPECT_FALSE(ask(READ | ENDPOINT, SYNCH_FRAME, 0, RB_USB_ENDPOINT_IN, 2));
    Random random(1);
    for (int i = 0; i < 200; i++) {
        const auto type = uint8_t(random.word() | 0x20u << random.below(2));
        EXPECT_FALSE(
            ask(type, uint8_t(random.below(13)), 0, 0, uint16_t(random.below(2) * random.below(200))));
        if (i % 3 != 0) continue;
        ASSERT_EQ(ask(READ, GET_CONFIGURATION, 0, 0, 1), Bytes({1}));
    }
    EXPECT_EQ(client.info().health, RB_TOKEN_OK);
}

// The emulator's host gives up on a request after the time that the standard allows.
TEST_F(Usb, RequestsAreAnsweredInTimeDuringLongWork_9_2_6_4) {
    const Key &large = key(0, "rainbow-III-circumzenithal");
    furnish(0);
    ASSERT_EQ(client.import(large), RB_TOKEN_OK);
    for (const rb_request &work : {sign_request(large.id), import_request(key(0))}) {
        const Frame frame = client.seal(encode(work));
        token.send(in(frame.wire()));
        for (int i = 0; i < 30; i++) ASSERT_EQ(ask(READ, GET_CONFIGURATION, 0, 0, 1), Bytes({1}));
        EXPECT_EQ(client.unseal(client.await(frame.sequence)).status, RB_TOKEN_OK);
    }
}

} // namespace
} // namespace rig
