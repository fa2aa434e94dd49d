#include "release/quorum.hpp"

#include <gtest/gtest.h>
#include <random>
#include <set>

namespace rainbow {
namespace {

std::vector<size_t> support_by_trying_every_group(const std::vector<Vote> &votes) {
    std::vector<size_t> support(votes.size());
    for (unsigned group = 0; group < 1U << votes.size(); group++) {
        Claims all;
        std::set<size_t> owners;
        bool agreed = true;
        for (size_t i = 0; i < votes.size(); i++) {
            if ((group >> i & 1) == 0) continue;
            owners.insert(votes[i].owner);
            for (const auto &[key, value] : *votes[i].claims)
                agreed = agreed && (key == "time" || all.emplace(key, value).first->second == value);
        }
        for (size_t i = 0; i < votes.size(); i++)
            if (agreed && (group >> i & 1) != 0) support[i] = std::max(support[i], owners.size());
    }
    return support;
}

TEST(Quorum, IsTheLargestGroupWithoutContradiction) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; round++) {
        std::vector<Claims> claims(1 + random() % 8);
        std::vector<Vote> votes;
        for (Claims &each : claims) {
            for (const char *key : {"channel", "product", "time", "version"})
                if (random() % 2 == 0) each[key] = std::to_string(random() % 2);
            votes.push_back({random() % 6, &each});
        }
        ASSERT_EQ(support_for(votes), support_by_trying_every_group(votes)) << round;
    }
}

// Each of 21 disputes has three sides, so there are 3^21 largest groups to choose from.
TEST(Quorum, AFullFileOfDisputesIsStillDecided) {
    std::vector<Claims> claims(63);
    std::vector<Vote> votes;
    for (size_t i = 0; i < claims.size(); i++) {
        claims[i]["c" + std::to_string(i % 21)] = std::to_string(i);
        votes.push_back({i, &claims[i]});
    }
    EXPECT_EQ(support_for(votes), std::vector<size_t>(63, 21));
}

} // namespace
} // namespace rainbow
