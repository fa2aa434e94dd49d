// The factory's read-only page. Its calibration words differ from chip to chip, so none can be hard-coded.
#pragma once

#include <cstdint>

namespace emu {

uint32_t devinfo_word(uint64_t unique_id, uint32_t address);

// The frequency that a word in CMU.HFRCOCTRL or CMU.USHFRCOCTRL gives; 0 unless it is one of this chip's.
uint32_t hfrco_hertz(uint64_t unique_id, uint32_t word);
uint32_t ushfrco_hertz(uint64_t unique_id, uint32_t word);

} // namespace emu
