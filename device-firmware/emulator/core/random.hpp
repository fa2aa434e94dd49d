#pragma once

#include "core/text.hpp"

#include <sys/random.h>

#include <cstdint>

namespace emu {

inline uint64_t system_random() {
    uint64_t value = 0;
    if (getrandom(&value, sizeof value, 0) != sizeof value) throw_errno("getrandom");
    return value;
}

// SplitMix64: repeatable, and small enough to copy into a snapshot.
class Random {
public:
    explicit Random(uint64_t seed = 0) : state_(seed) {}

    uint64_t next() {
        uint64_t z = state_ += 0x9E3779B97F4A7C15;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
        z = (z ^ z >> 27) * 0x94D049BB133111EB;
        return z ^ z >> 31;
    }
    uint32_t word() { return uint32_t(next()); }
    uint64_t below(uint64_t bound) { return next() % bound; }
    uint64_t between(uint64_t low, uint64_t high) { return low + below(high - low + 1); }
    bool one_in(uint64_t n) { return below(n) == 0; }

private:
    uint64_t state_;
};

} // namespace emu
