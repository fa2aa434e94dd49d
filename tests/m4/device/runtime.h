/* What a Cortex-M4 test program gets. Its main() is called with the FPU and the cycle counter on, and what it
 * returns is the emulator's exit status. */
#ifndef TESTS_M4_DEVICE_RUNTIME_H
#define TESTS_M4_DEVICE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void print(const char *text);
void print_number(uint32_t number);
void print_hex(const uint8_t *bytes, size_t size);
/* Unless the condition holds, prints what failed and exits with status 1. */
void require(bool condition, const char *what);

static inline uint32_t cycle_count(void) {
    return *(volatile const uint32_t *)0xE0001004;
}

/* The emulator's address trace covers what runs between these two. */
static inline void trace_start(void) {
    *(volatile uint32_t *)0xE0000000 = 1;
}

static inline void trace_stop(void) {
    *(volatile uint32_t *)0xE0000000 = 0;
}

/* Calls a function and returns the bytes of stack that it used, up to STACK_ROOM. */
enum { STACK_ROOM = 16384 };
uint32_t measure_stack(void (*function)(void *), void *argument);

/* The RAM between the program's data and STACK_ROOM bytes of stack, at a multiple of 64. */
uint8_t *spare_ram(size_t *size);

#endif
