// The ring alone is fast enough for far more power cuts, in longer runs, than a whole token.
#include "firmware/rig/simulated_token.hpp"

extern "C" {
#include "app/ring.h"
}

#include <gtest/gtest.h>
#include <set>

namespace rig {
namespace {

constexpr uint32_t SLOT = 128, SLOTS_PER_PAGE = BOARD_FLASH_PAGE / SLOT, WORDS_PER_SLOT = SLOT / 4;

// Keeps one number in a ring, as the vault and the log keep their states.
class Ring : public testing::Test {
protected:
    uint32_t mount() {
        state = {};
        state.pages = 8;
        state.slot_size = SLOT;
        ring_mount(&state);
        if (state.unsettled) require(ring_settle(&state, state.latest), "the ring settles");
        return state.latest[0];
    }

    bool append(uint32_t value) {
        const uint32_t payload[RING_MAX_PAYLOAD / 4] = {value};
        return ring_append(&state, payload);
    }

    void count_to(uint32_t last) {
        for (uint32_t value = mount() + 1; value <= last; value++) ASSERT_TRUE(append(value));
    }

    SimulatedToken token;
    ring state{};
};

TEST_F(Ring, WrapsAndKeepsAllButOnePageOfHistory) {
    count_to(1000);
    EXPECT_EQ(mount(), 1000u);
    std::set<uint32_t> found;
    for (uint32_t age = 0; age < ring_slots(&state); age++) {
        uint32_t payload[RING_MAX_PAYLOAD / 4];
        if (ring_read(payload, &state, age)) found.insert(payload[0]);
    }
    EXPECT_GE(found.size(), 7 * (SLOTS_PER_PAGE - 1));
    EXPECT_EQ(*found.begin() + found.size(), 1001u);
}

// Most cuts fall on the words that decide whether a record counts, and on erases.
TEST_F(Ring, NeverGoesBackOnWhatItHasShown) {
    const uint32_t erase_and_two_slots = 1 + 2 * WORDS_PER_SLOT;
    const uint32_t favourites[] = {1,
                                   2,
                                   3,
                                   WORDS_PER_SLOT - 1,
                                   WORDS_PER_SLOT,
                                   WORDS_PER_SLOT + 1,
                                   erase_and_two_slots - 1,
                                   erase_and_two_slots - 1,
                                   erase_and_two_slots,
                                   erase_and_two_slots + 1};
    Random random(1);
    std::set<uint32_t> allowed = {0};
    uint32_t next = 1, cuts = 0;
    while (cuts < 100000) {
        const auto arm = [&] {
            token.flash.manner = random.below(2) ? Flash::flickering : Flash::MANNERS;
            token.cut_power_at(random.below(4) ? favourites[random.below(std::size(favourites))]
                                               : 1 + random.below(300));
        };
        try {
            arm();
            const uint32_t shown = mount();
            ASSERT_TRUE(allowed.contains(shown)) << "after " << cuts << " cuts";
            ASSERT_EQ(state.lost, 0u);
            allowed = {shown};
            if (random.below(2)) arm();
            for (uint32_t left = random.below(4); left > 0; left--) {
                allowed.insert(next);
                ASSERT_TRUE(append(next));
                allowed = {next++};
            }
        } catch (const PowerLost &) {
            cuts++;
            next++;
        }
    }
}

TEST_F(Ring, KeepsItsHistoryWhileEveryStartFailsEarly) {
    count_to(200);
    token.cut_power_at(5);
    EXPECT_THROW(append(201), PowerLost);
    for (uint32_t i = 0; i < 100; i++) {
        token.cut_power_at(1 + i % (WORDS_PER_SLOT + 2));
        EXPECT_THROW(mount(), PowerLost);
    }
    EXPECT_EQ(mount(), 200u);
    uint32_t payload[RING_MAX_PAYLOAD / 4];
    EXPECT_TRUE(ring_read(payload, &state, 5 * SLOTS_PER_PAGE));
}

TEST_F(Ring, KeepsItsStateWhileCutsHalfOpenEveryPage) {
    count_to(200);
    token.flash.manner = Flash::untouched;
    token.cut_power_at(5);
    EXPECT_THROW(append(201), PowerLost);
    for (uint32_t i = 0; i < 100; i++) {
        token.cut_power_at(2 * WORDS_PER_SLOT - 1);
        EXPECT_THROW(mount(), PowerLost);
    }
    EXPECT_EQ(mount(), 200u);
}

TEST_F(Ring, PassesOverAWornPage) {
    token.flash.worn[2] = true;
    for (uint32_t last = 7; last < 600; last += 7) {
        count_to(last);
        ASSERT_EQ(mount(), last);
    }
}

TEST_F(Ring, FailsWithoutLosingItsStateWhenEveryPageIsWorn) {
    count_to(10);
    token.flash.worn.flip();
    EXPECT_FALSE(append(11));
    token.flash.worn.flip();
    EXPECT_EQ(mount(), 10u);
}

} // namespace
} // namespace rig
