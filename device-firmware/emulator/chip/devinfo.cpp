#include "chip/devinfo.hpp"

#include "chip/peripheral.hpp"
#include "core/random.hpp"

#include <fmt/core.h>

namespace emu {
namespace {

constexpr uint32_t BASE = 0x0FE081B0;
enum : uint32_t { MEMINFO = 0x34, UNIQUEL = 0x40, UNIQUEH = 0x44, MSIZE = 0x48, PART = 0x4C };
enum : uint32_t { HFRCOCAL0 = 0x80, USHFRCOCAL13 = 0x284 };

struct Band {
    uint32_t range, megahertz;
};
constexpr Band BANDS[] = {{7, 16}, {8, 19}, {12, 38}, {13, 48}, {14, 56}, {15, 64}, {16, 72}};

uint32_t calibration(uint64_t unique_id, uint32_t offset, uint32_t range) {
    constexpr uint32_t TUNING = 0x3F7F;
    return 0xB1400000 | range << 16 | (Random(unique_id + offset).word() & TUNING);
}

bool matches(uint32_t word, uint32_t calibration_word) {
    constexpr uint32_t FINETUNINGEN = bit(27);
    return (word & ~FINETUNINGEN) == calibration_word;
}

} // namespace

uint32_t devinfo_word(uint64_t unique_id, uint32_t address) {
    const uint32_t offset = address - BASE;
    for (const Band &band : BANDS)
        if (offset == HFRCOCAL0 + 4 * band.range) return calibration(unique_id, offset, band.range);
    switch (offset) {
    case MEMINFO: return 2u << 24;
    case UNIQUEL: return uint32_t(unique_id);
    case UNIQUEH: return uint32_t(unique_id >> 32);
    case MSIZE: return 512u << 16 | 2048;
    case PART: return 100u << 16 | 820;
    case USHFRCOCAL13: return calibration(unique_id, offset, 13);
    default: throw Violation(fmt::format("DEVINFO: the word at {:#010x} is not modelled", address));
    }
}

uint32_t hfrco_hertz(uint64_t unique_id, uint32_t word) {
    for (const Band &band : BANDS)
        if (matches(word, devinfo_word(unique_id, BASE + HFRCOCAL0 + 4 * band.range)))
            return band.megahertz * MHZ;
    return 0;
}

uint32_t ushfrco_hertz(uint64_t unique_id, uint32_t word) {
    return matches(word, devinfo_word(unique_id, BASE + USHFRCOCAL13)) ? 48 * MHZ : 0;
}

} // namespace emu
