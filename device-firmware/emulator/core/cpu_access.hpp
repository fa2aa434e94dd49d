// The core's loads and stores: the emulator's hottest path.
#pragma once

#include "core/cpu.hpp"

#include <cstring>

namespace emu {

// Most accesses are aligned, lie in the same memory as the last, and so cost nothing more.
inline void Cpu::account(uint32_t address, int size) {
    if ((address & (unsigned(size) - 1) & 3) || memory_bank(address) != meter_.at.bank ||
        address - RAM_BASE < unused_stack_ || detailed_) [[unlikely]]
        account_fully(address, size);
}

inline bool Cpu::plain_flash(uint32_t address, size_t size) const {
    return in_flash(address, size) && plain_pages_[address / FLASH_PAGE_BYTES] &&
           plain_pages_[(address + size - 1) / FLASH_PAGE_BYTES];
}

inline bool Cpu::whole_register(uint32_t address, size_t size) const {
    return size == 4 && address % 4 == 0 && bus_megabytes_[address >> 20];
}

template <class T>
bool Cpu::load(uint32_t address, T &value, uintptr_t site) {
    site_ = site;
    const bool ram = in_ram(address, sizeof value);
    if (ram || plain_flash(address, sizeof value)) [[likely]] {
        if (!exact_) return false; // Unicorn then remembers the page, and loads from it inline
        account(address, sizeof value);
        memcpy(&value, ram ? ram_ + (address - RAM_BASE) : flash_ + address, sizeof value);
        return true;
    }
    if (!whole_register(address, sizeof value)) return false;
    if (exact_) account(address, sizeof value);
    value = T(read(address, sizeof value));
    return true;
}

template <class T>
bool Cpu::store(uint32_t address, T value, uintptr_t site) {
    site_ = site;
    const bool ram = in_ram(address, sizeof value);
    if (!ram && !whole_register(address, sizeof value)) [[unlikely]]
        return false;
    if (exact_) account(address, sizeof value);
    if (ram) [[likely]]
        memcpy(ram_ + (address - RAM_BASE), &value, sizeof value);
    else
        write(address, sizeof value, uint32_t(value));
    return true;
}

} // namespace emu
