#pragma once

#include "core/descriptor.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace emu {

// One direction of the cable, where tests record, corrupt or hold back the bytes. USB's bulk data and the
// serial port's bytes both pass through it.
class Wiretap {
public:
    void capture(const std::string &path);
    void tamper(uint64_t offset, uint8_t mask) { masks_[passed_ + offset] ^= mask; }
    void stall_after(uint64_t bytes) { stall_at_ = passed_ + bytes; }
    void resume() { stall_at_ = UINT64_MAX; }

    // How many more bytes may pass.
    uint64_t allowance() const { return stall_at_ - passed_; }
    // What the next bytes look like on arrival. They may yet be refused and sent again.
    void distort(std::span<uint8_t> bytes) const;
    // These bytes arrived.
    void record(std::span<const uint8_t> bytes);

private:
    uint64_t passed_ = 0, stall_at_ = UINT64_MAX;
    std::map<uint64_t, uint8_t> masks_;
    Descriptor capture_;
};

} // namespace emu
