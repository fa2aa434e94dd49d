// Byte strings for the tests of the protocol and the firmware.
#pragma once

#include "rainbow/core.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace rig {

using Bytes = std::vector<uint8_t>;

template <typename Range>
rb_bytes in(const Range &range) {
    return {reinterpret_cast<const uint8_t *>(std::data(range)), std::size(range)};
}

inline rb_bytes text(const char *characters) {
    return {reinterpret_cast<const uint8_t *>(characters), std::strlen(characters)};
}

inline rb_buffer out(Bytes &bytes) {
    return {bytes.data(), bytes.size()};
}

inline Bytes copy(rb_bytes bytes) {
    return {bytes.data, bytes.data + bytes.size};
}

inline bool contains(const Bytes &haystack, rb_bytes needle) {
    return memmem(haystack.data(), haystack.size(), needle.data, needle.size) != nullptr;
}

// For the rig's own checks, which also run where there is no test framework.
inline void require(bool condition, const char *promise) {
    if (!condition) throw std::runtime_error(std::string("broken promise: ") + promise);
}

// SplitMix64.
class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    uint64_t next() {
        uint64_t z = state_ += 0x9E3779B97F4A7C15;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
        z = (z ^ z >> 27) * 0x94D049BB133111EB;
        return z ^ z >> 31;
    }
    uint32_t word() { return uint32_t(next()); }
    uint32_t below(size_t limit) { return uint32_t(next() % limit); }
    void fill(uint8_t *to, size_t size) {
        for (size_t i = 0; i < size; i++) to[i] = uint8_t(next());
    }
    Bytes bytes(size_t size) {
        Bytes result(size);
        fill(result.data(), size);
        return result;
    }

private:
    uint64_t state_;
};

} // namespace rig
