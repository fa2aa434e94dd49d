// Cuts the power in the flash operations of a request, and checks what the token holds afterwards.
#pragma once

#include "firmware/rig/client.hpp"

namespace rig {

struct CutPlan {
    uint64_t stride = 1;       // cut every so many operations, and always the first and the last
    bool cut_recovery = false; // cut the next start-up too, up to three times running
};

struct CutTally {
    uint64_t operations = 0, cuts = 0, kept_old = 0, reached_new = 0;
};

std::vector<std::string> cut_scenarios();
// Needs a blank token. Throws, naming the operation, if a cut breaks a promise.
CutTally cut_power(Token &token, const std::string &name, const CutPlan &plan);

} // namespace rig
