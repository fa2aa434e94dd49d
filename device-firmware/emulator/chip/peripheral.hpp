#pragma once

#include "core/errors.hpp"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace emu {

class Chip;

// Emulated time, in nanoseconds.
using Time = uint64_t;
constexpr Time MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, SECOND = 1000 * MILLISECOND;
constexpr Time NEVER = UINT64_MAX;
constexpr uint32_t MHZ = 1000000;

constexpr uint32_t bit(unsigned n) {
    return 1u << n;
}

constexpr uint32_t field(uint32_t value, unsigned high, unsigned low) {
    return value >> low & (UINT32_MAX >> (31 - high + low));
}

// Stops the run unless a rule holds. The bus adds the register's name, and the core the function's.
inline void require(bool holds, const char *rule) {
    if (!holds) [[unlikely]]
        throw Violation(rule);
}

constexpr uint32_t READ_ONLY = 0, ANY = UINT32_MAX;

// A register, or `count` of them `stride` apart, whose name then has {} for the index.
struct RegisterSpec {
    uint32_t offset;
    const char *name;
    uint32_t reset, writable;
    uint32_t count = 1, stride = 4;
};

// The registers that a model covers. Touching any other stops the run.
class Layout {
public:
    Layout(const char *name, std::initializer_list<RegisterSpec> registers);

    const RegisterSpec *find(uint32_t offset) const {
        return offset / 4 < index_.size() ? index_[offset / 4] : nullptr;
    }
    std::string name_of(uint32_t offset) const;
    std::vector<uint32_t> reset_values() const;

private:
    const char *name_;
    std::vector<RegisterSpec> registers_;
    std::vector<const RegisterSpec *> index_;
};

// A model is a plain value: assigning a fresh one resets it, and copying it takes a snapshot.
class Peripheral {
public:
    explicit Peripheral(const Layout &layout) : layout_(&layout), values_(layout.reset_values()) {}

    virtual uint32_t read(Chip &, uint32_t offset) { return at(offset); }
    virtual void write(Chip &, uint32_t offset, uint32_t value) { at(offset) = value; }
    const Layout &layout() const { return *layout_; }

protected:
    ~Peripheral() = default;
    Peripheral(const Peripheral &) = default;
    Peripheral &operator=(const Peripheral &) = default;

    uint32_t &at(uint32_t offset) { return values_[offset / 4]; }
    uint32_t at(uint32_t offset) const { return values_[offset / 4]; }

private:
    const Layout *layout_;
    std::vector<uint32_t> values_;
};

} // namespace emu
