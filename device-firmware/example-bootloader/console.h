/* Output by semihosting, which needs the emulator or a debugger. A product puts its own LEDs or log here. */
#ifndef EXAMPLE_BOOTLOADER_CONSOLE_H
#define EXAMPLE_BOOTLOADER_CONSOLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void console_print(const char *text);
void console_write(const uint8_t *text, size_t size);
_Noreturn void console_exit(bool success);

#endif
