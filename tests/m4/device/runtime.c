#include "m4/device/runtime.h"

#include <string.h>

extern uint8_t data_start[], data_end[], data_image[], bss_start[], bss_end[];
int main(void);

enum { SEMIHOST_PRINT = 0x04, SEMIHOST_EXIT = 0x20 };

static void semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static _Noreturn void exit_with(int status) {
    const uint32_t reason[2] = {0x20026, (uint32_t)status};
    for (;;) semihost(SEMIHOST_EXIT, reason);
}

void start(void) {
    *(volatile uint32_t *)0xE000ED88 |= 15u << 20; /* CPACR: the FPU */
    __asm__ volatile("dsb\n isb" ::: "memory");
    *(volatile uint32_t *)0xE000EDFC |= 1u << 24; /* DEMCR and DWT_CTRL: the cycle counter */
    *(volatile uint32_t *)0xE0001000 |= 1;
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    exit_with(main());
}

__attribute__((section(".reset_vector"), used)) static void (*const reset_vector)(void) = start;

void print(const char *text) {
    semihost(SEMIHOST_PRINT, text);
}

void print_number(uint32_t number) {
    char text[11] = {0}, *digit = text + 10;
    do *--digit = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    print(digit);
}

void print_hex(const uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) print((const char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15], 0});
}

void require(bool condition, const char *what) {
    if (condition) return;
    print("failed: ");
    print(what);
    print("\n");
    exit_with(1);
}

uint32_t measure_stack(void (*function)(void *), void *argument) {
    enum { PAINT = 0x5eedc0de };
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    volatile uint32_t *const bottom = top - (STACK_ROOM - 2048) / 4, *word;
    for (word = bottom; word < top; word++) *word = PAINT;
    function(argument);
    for (word = bottom; word < top && *word == PAINT;) word++;
    require(word > bottom, "the stack outgrew its room");
    return (uint32_t)(top - word) * 4;
}

uint8_t *spare_ram(size_t *size) {
    *size = 0x20080000u - STACK_ROOM - (uintptr_t)bss_end;
    return bss_end;
}
