#pragma once

#include <cstdint>

namespace emu {

constexpr uint32_t FLASH_BYTES = 2 << 20, FLASH_PAGE_BYTES = 4096;
constexpr uint32_t USER_PAGE = 0x0FE00000, LOCK_PAGE = 0x0FE04000, DEVINFO_PAGE = 0x0FE08000;
constexpr uint32_t RAM_BASE = 0x20000000, RAM_BYTES = 512 << 10;
constexpr uint32_t PERIPHERAL_BASE = 0x40000000, PERIPHERAL_BYTES = 2 << 20;
constexpr uint32_t SYSTEM_BASE = 0xE0000000, SYSTEM_BYTES = 1 << 20;

constexpr bool in_ram(uint32_t address, uint64_t size) {
    return address >= RAM_BASE && address - RAM_BASE + size <= RAM_BYTES;
}

constexpr bool in_flash(uint32_t address, uint64_t size) {
    return address + size <= FLASH_BYTES;
}

} // namespace emu
