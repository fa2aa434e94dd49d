#include "console.h"

enum {
    SYS_WRITEC = 0x03,
    SYS_WRITE0 = 0x04,
    SYS_EXIT = 0x18,
    APPLICATION_EXIT = 0x20026,
    RUNTIME_ERROR = 0x20023
};

static void call_debugger(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void console_print(const char *text) {
    call_debugger(SYS_WRITE0, (uintptr_t)text);
}

void console_write(const uint8_t *text, size_t size) {
    for (size_t i = 0; i < size; i++) call_debugger(SYS_WRITEC, (uintptr_t)&text[i]);
}

void console_exit(bool success) {
    for (;;) call_debugger(SYS_EXIT, success ? APPLICATION_EXIT : RUNTIME_ERROR);
}
