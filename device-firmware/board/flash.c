/* Programming and erasing. The core stalls during each operation, so USB is served between them. */
#include "board/drivers.h"

#include <string.h>

enum { STORE_SIZE = BOARD_STORE_PAGES * BOARD_FLASH_PAGE, TIMEOUT_MICROSECONDS = 200000 };

extern const uint8_t board_store[];

static bool finished(void) {
    return wait_for(&MSC_STATUS, MSC_STATUS_BUSY, 0, TIMEOUT_MICROSECONDS);
}

static bool run(uint32_t address, uint32_t command, uint32_t word) {
    if (!finished()) return false;
    MSC_ADDRB = address;
    MSC_WRITECMD = MSC_WRITECMD_LADDRIM;
    if (MSC_STATUS & (MSC_STATUS_INVADDR | MSC_STATUS_LOCKED)) return false;
    if (command == MSC_WRITECMD_WRITEONCE) {
        if (!wait_for(&MSC_STATUS, MSC_STATUS_WDATAREADY, MSC_STATUS_WDATAREADY, TIMEOUT_MICROSECONDS))
            return false;
        MSC_WDATA = word;
    }
    MSC_WRITECMD = command;
    return finished() && !(MSC_STATUS & MSC_STATUS_LOCKED);
}

static bool operate(uint32_t address, uint32_t command, uint32_t word) {
    const uint32_t start = DWT_CYCCNT;
    MSC_LOCK = MSC_LOCK_OPEN;
    MSC_WRITECTRL = MSC_WRITECTRL_WREN;
    const bool done = run(address, command, word);
    MSC_WRITECTRL = 0;
    MSC_LOCK = 0;
    __asm__ volatile("" ::: "memory"); /* the flash has changed under the compiler */
    discount_cycles(DWT_CYCCNT - start);
    board_poll();
    return done;
}

static bool program(uint32_t address, uint32_t word) {
    return operate(address, MSC_WRITECMD_WRITEONCE, word) && REGISTER(address) == word;
}

static uint32_t store_address(uint32_t offset, size_t size) {
    if (offset > STORE_SIZE || size > STORE_SIZE - offset) board_restart();
    return (uintptr_t)board_store + offset;
}

void board_flash_read(void *out, uint32_t offset, size_t size) {
    memcpy(out, (const void *)store_address(offset, size), size);
}

bool board_flash_write(uint32_t offset, const void *data, size_t size) {
    const uint32_t address = store_address(offset, size);
    if ((offset | size) % 4 != 0) return false;
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)data + at, sizeof word);
        if (!program(address + at, word)) return false;
    }
    return true;
}

bool board_flash_erase(uint32_t offset) {
    const uint32_t address = store_address(offset, BOARD_FLASH_PAGE);
    if (offset % BOARD_FLASH_PAGE != 0 || !operate(address, MSC_WRITECMD_ERASEPAGE, 0)) return false;
    for (uint32_t at = 0; at < BOARD_FLASH_PAGE; at += 4)
        if (REGISTER(address + at) != UINT32_MAX) return false;
    return true;
}

static bool debug_bits_open(void) {
    return REGISTER(LOCKBITS_DLW_ADDRESS) != 0;
}

static bool bootloader_bit_open(void) {
    return REGISTER(LOCKBITS_CLW0_ADDRESS) & LOCKBITS_CLW0_BOOTLOADER;
}

/* Only a power cycle is sure to put the bits in force; a restart after a fault is not. Reset causes add up
 * until they are cleared, and only closing the locks clears them. */
board_locks board_read_locks(void) {
    const bool in_force = RMU_RSTCAUSE & RMU_RSTCAUSE_PORST;
    return (board_locks){.debug_open = debug_bits_open() || !in_force,
                         .bootloader_open = bootloader_bit_open() || !in_force,
                         .pending = !in_force && !debug_bits_open() && !bootloader_bit_open()};
}

/* The recovery port stays open, so a probe's full erase can always bring the chip back. */
bool board_close_locks(void) {
    const uint32_t without_bootloader = REGISTER(LOCKBITS_CLW0_ADDRESS) & ~LOCKBITS_CLW0_BOOTLOADER;
    if (debug_bits_open() || bootloader_bit_open()) RMU_CMD = RMU_CMD_RCCLR;
    if (bootloader_bit_open() && !program(LOCKBITS_CLW0_ADDRESS, without_bootloader)) return false;
    return !debug_bits_open() || program(LOCKBITS_DLW_ADDRESS, 0);
}
