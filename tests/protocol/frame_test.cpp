#include "firmware/rig/bytes.hpp"
#include "protocol/frame.h"

#include <gtest/gtest.h>

namespace rig {
namespace {

Bytes encode(const Bytes &payload, uint8_t type = RB_FRAME_REQUEST, uint32_t sequence = 0x01020304) {
    const rb_frame frame = {type, sequence, in(payload)};
    Bytes wire(RB_FRAME_MAX_WIRE);
    wire.resize(rb_frame_encode(wire.data(), &frame));
    return wire;
}

// Stuffs a short frame of any contents, and gives it a good CRC.
Bytes forge(Bytes plain) {
    const uint32_t crc = rb_crc32(plain.data(), plain.size());
    for (int shift = 24; shift >= 0; shift -= 8) plain.push_back(uint8_t(crc >> shift));
    Bytes wire = {0, 1};
    size_t run = 1;
    for (const uint8_t byte : plain) {
        wire.push_back(byte ? byte : 1);
        if (byte)
            wire[run]++;
        else
            run = wire.size() - 1;
    }
    wire.push_back(0);
    return wire;
}

class Frames : public testing::Test {
protected:
    std::vector<rb_frame_event> read(const Bytes &wire, size_t piece = SIZE_MAX) {
        std::vector<rb_frame_event> events;
        for (size_t at = 0; at < wire.size(); at += std::min(piece, wire.size())) {
            for (rb_bytes input = {&wire[at], std::min(piece, wire.size() - at)}; input.size > 0;) {
                const rb_frame_event event = rb_frame_read(&frame, &reader, &input);
                if (event != RB_FRAME_INCOMPLETE) events.push_back(event);
            }
        }
        return events;
    }

    const std::vector<rb_frame_event> ready = {RB_FRAME_READY}, bad = {RB_FRAME_BAD};
    rb_frame frame{};
    rb_frame_reader reader{};
};

TEST_F(Frames, HaveTheDocumentedBytes) {
    EXPECT_EQ(rb_crc32("123456789", 9), 0xCBF43926);
    EXPECT_EQ(encode({7, 0}), forge({'R', 'b', 1, 3, 1, 2, 3, 4, 0, 2, 7, 0}));
}

TEST_F(Frames, OfEverySizeComeBackInAnyPieces) {
    Random random(1);
    for (size_t size = 0; size <= RB_FRAME_MAX_PAYLOAD; size += size < 520 || size > 4000 ? 1 : 37) {
        for (const Bytes &payload : {random.bytes(size), Bytes(size, 0), Bytes(size, 0xFF)}) {
            const Bytes wire = encode(payload, 0x83, 0xFFFFFFFF);
            ASSERT_EQ(std::ranges::count(wire, 0), 2) << size;
            ASSERT_EQ(read(wire, 1 + random.below(100)), ready) << size;
            ASSERT_TRUE(copy(frame.payload) == payload && frame.type == 0x83 && frame.sequence == 0xFFFFFFFF);
        }
    }
    EXPECT_TRUE(encode(Bytes(RB_FRAME_MAX_PAYLOAD + 1)).empty());
}

TEST_F(Frames, WithAnyBitChangedAreRefusedAndTheNextIsFound) {
    const Bytes wire = encode(Random(2).bytes(300));
    for (size_t bit = 8; bit < 8 * (wire.size() - 1); bit++) {
        Bytes changed = wire;
        changed[bit / 8] ^= uint8_t(1 << bit % 8);
        const auto events = read(changed);
        ASSERT_TRUE(!events.empty() && std::ranges::count(events, RB_FRAME_BAD) == std::ssize(events)) << bit;
        ASSERT_EQ(read(wire), ready);
    }
}

TEST_F(Frames, CutAnywhereDoNotSpoilTheNext) {
    const Bytes wire = encode(Random(3).bytes(300));
    for (size_t size = 2; size < wire.size() - 1; size++) {
        ASSERT_TRUE(read(copy({wire.data(), size})).empty());
        ASSERT_EQ(read(wire), std::vector({RB_FRAME_BAD, RB_FRAME_READY})) << size;
    }
}

TEST_F(Frames, NeedTheirMagicAndTheirOwnLength) {
    EXPECT_EQ(read(forge({'R', 'c', 1, 1, 0, 0, 0, 1, 0, 0})), bad);
    EXPECT_EQ(read(forge({'R', 'b', 1, 1, 0, 0, 0, 1, 0, 1})), bad);
    EXPECT_EQ(read(forge({'R', 'b', 1, 1, 0, 0, 0, 1, 0, 0, 9})), bad);
    EXPECT_EQ(read(forge({'R', 'b', 1})), bad);
    Bytes overlong = encode(Bytes(RB_FRAME_MAX_PAYLOAD, 1));
    overlong.insert(overlong.end() - 1, {2, 1});
    EXPECT_EQ(read(overlong), bad);
    EXPECT_TRUE(read(Bytes(100, 0)).empty());
}

TEST_F(Frames, OfAnotherVersionAreToldApartFromDamage) {
    EXPECT_EQ(read(forge({'R', 'b', 2, 1, 0, 0, 0, 9, 0, 0})), std::vector({RB_FRAME_OTHER_VERSION}));
    EXPECT_EQ(frame.sequence, 9u);
}

} // namespace
} // namespace rig
