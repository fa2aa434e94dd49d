#pragma once

#include "firmware/rig/client.hpp"
#include "firmware/rig/store_map.hpp"

#include <gtest/gtest.h>

namespace rig {

constexpr uint8_t PIN = 1, OTHER_PIN = 2;

// A blank token with an open channel. `Kind` is Token for the tests that run on both kinds.
template <typename Kind>
class Bench : public testing::Test {
    std::unique_ptr<Token> owned_ = make_token();

protected:
    Bench() { client.connect(); }

    // Leaves it unlocked, holding key(0) and so on.
    void furnish(unsigned keys = 1) {
        require(client.init(PIN) == RB_TOKEN_OK, "a blank token takes a PIN");
        for (unsigned number = 0; number < keys; number++) client.succeed(import_request(key(number)));
    }

    void restart() {
        token.power_cycle();
        client.connect();
    }

    void restart_and_unlock(uint8_t pin_number = PIN) {
        restart();
        require(client.unlock(pin_number) == RB_TOKEN_OK, "the PIN unlocks");
    }

    rb_token_status try_to_sign(const Key &signer = key(0)) { return client.status(sign_request(signer.id)); }

    Kind &token = dynamic_cast<Kind &>(*owned_);
    Client client{token};
};

} // namespace rig
