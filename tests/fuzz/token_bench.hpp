// What the firmware's fuzz targets share: a simulated token with two keys, and a way back to that state.
#pragma once

#include "firmware/rig/client.hpp"
#include "firmware/rig/simulated_token.hpp"

namespace rig {

struct FuzzBench {
    static constexpr uint8_t PIN = 1;

    FuzzBench() {
        client.connect();
        require(client.init(PIN) == RB_TOKEN_OK, "a blank token takes a PIN");
        // Under names that a fuzzer can guess: all zeros, and with touch all ones.
        for (uint8_t number = 0; number < 2; number++) {
            rb_request import = import_request(key(0), number == 1);
            std::memset(import.import_key.key.fingerprint, number, RB_HASH_SIZE);
            client.succeed(import);
        }
        for (int i = 0; i < 2; i++) client.sign(key(0), Bytes(RB_HASH_SIZE));
        token.save();
    }

    SimulatedToken token;
    Client client{token};
};

// Takes fields off the front of the fuzzer's input, and zeros once that is used up.
class Script {
public:
    Script(const uint8_t *data, size_t size) : rest_{data, size} {}

    bool done() const { return rest_.size == 0; }
    Bytes bytes(size_t size) {
        const rb_bytes taken = {rest_.data, std::min(size, rest_.size)};
        rest_ = {rest_.data + taken.size, rest_.size - taken.size};
        return copy(taken);
    }
    uint8_t byte() { return done() ? 0 : bytes(1)[0]; }
    uint32_t number() {
        const uint32_t high = byte();
        return high << 8 | byte();
    }

private:
    rb_bytes rest_;
};

} // namespace rig
