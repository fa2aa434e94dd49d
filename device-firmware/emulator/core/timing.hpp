// Cortex-M4 timing at zero wait states. docs/emulator.md lists the rules and their sources.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace emu {

enum class Kind : uint8_t {
    Other, // takes part in no pairing rule
    Alu,   // integer data processing, multiplies, moves to a core register
    FpAlu, // floating-point arithmetic
    It,
    Load,         // one register
    Store,        // one register, immediate offset
    StoreIndexed, // one register, register offset
    LoadMany,     // ldm, pop, ldrd, vldm, vpop, vldr.64
    StoreMany,
};

// Register sets are bit masks: r0-r15 in bits 0-15, s0-s31 in bits 16-47.
struct Instruction {
    uint32_t address = 0;
    uint8_t size = 2;
    Kind kind = Kind::Alu;
    uint8_t cycles = 1;   // before pairing; for a branch, when not taken
    uint8_t if_taken = 0; // added when it branches; 0 if it cannot
    uint8_t it_length = 0;
    bool conditional = false, fpu = false, divides = false, priceable = true;
    uint64_t sources = 0, results = 0, address_regs = 0, writeback = 0;

    bool straddles() const { return size == 4 && (address & 2); }
    bool single() const { return kind == Kind::Load || kind == Kind::Store || kind == Kind::StoreIndexed; }
    bool many() const { return kind == Kind::LoadMany || kind == Kind::StoreMany; }
};

class Decoder {
public:
    Decoder();
    ~Decoder();
    Decoder(const Decoder &) = delete;
    Decoder &operator=(const Decoder &) = delete;

    // The first instruction of `code`, which lies at `address`.
    Instruction decode(std::span<const uint8_t> code, uint32_t address) const;

private:
    size_t capstone_ = 0;
};

// What the instructions just executed leave behind for the next one.
// A default-constructed Pipeline is the state after a taken branch.
struct Pipeline {
    Kind kind = Kind::Other;
    bool foldable = false, in_it = false;
    uint8_t it_left = 0, straddling = 0;
    uint64_t results = 0, writeback = 0;

    bool operator==(const Pipeline &) const = default;

    bool delays_address(const Instruction &in) const { return in.address_regs & (results | writeback); }

    // Whether the address phase of `in` hides in the data phase of the load before it.
    bool overlaps(const Instruction &in) const {
        return kind == Kind::Load && in.single() && !in.if_taken && !delays_address(in);
    }

    // Advances by one instruction and returns its cycles (a branch as if not taken).
    unsigned step(const Instruction &in) {
        unsigned cycles = in.cycles;
        const bool late_address = delays_address(in);

        if (in.kind == Kind::It && foldable) cycles = 0;
        if (overlaps(in)) cycles--;
        if (kind == Kind::Alu && late_address) cycles++;
        if (kind == Kind::Store && (in.kind == Kind::Load || in.kind == Kind::LoadMany || late_address))
            cycles++;
        if (kind == Kind::FpAlu && (in.sources & results)) cycles++;

        straddling = uint8_t(!in.straddles() ? 0 : straddling < 4 ? straddling + 1 : 4);
        if (straddling == 3) cycles++;

        in_it = it_left > 0;
        it_left = in.kind == Kind::It ? in.it_length : uint8_t(it_left - in_it);
        foldable = in.size == 2 && in.kind != Kind::It && !in.if_taken;
        kind = in.if_taken ? Kind::Other : in.kind;
        results = in.results;
        writeback = in.writeback;
        return cycles;
    }
};

// Accesses overlap only within one memory. The EFM32GG11B has flash and three RAM blocks.
inline unsigned memory_bank(uint32_t address) {
    const uint32_t eighth = (address - 0x20000000) >> 17; // of a megabyte
    return eighth < 4 ? 0x3321u >> 4 * eighth & 15 : address < 0x20000000 ? 0 : 4;
}

// Extra cycles of a single load or store of `size` bytes at `address`.
inline unsigned unaligned_penalty(uint32_t address, int size) {
    if (size >= 4) return address & 1 ? 2 : address & 2 ? 1 : 0;
    return size == 2 && (address & 1);
}

} // namespace emu
