#pragma once

#include <cstdint>
#include <string>

namespace emu {

// Decimal, or hexadecimal after 0x. Throws a SetupError that names `what`.
uint64_t parse_number(const std::string &text, const std::string &what, uint64_t max = UINT64_MAX);

// Throws a SetupError that names `subject` and errno.
[[noreturn]] void throw_errno(const std::string &subject);

// A line on standard error, in the emulator's name.
void note(const std::string &message);

} // namespace emu
