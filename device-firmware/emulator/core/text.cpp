#include "core/text.hpp"

#include "core/errors.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstring>

namespace emu {

uint64_t parse_number(const std::string &text, const std::string &what, uint64_t max) {
    const bool hex = text.starts_with("0x");
    const char *end = text.data() + text.size();
    uint64_t value = 0;
    const auto parsed = std::from_chars(text.data() + (hex ? 2 : 0), end, value, hex ? 16 : 10);
    if (parsed.ec != std::errc() || parsed.ptr != end)
        throw SetupError(fmt::format("{} must be a whole number, not '{}'", what, text));
    if (value > max) throw SetupError(fmt::format("{} must be at most {}", what, max));
    return value;
}

void throw_errno(const std::string &subject) {
    throw SetupError(subject + ": " + strerror(errno));
}

void note(const std::string &message) {
    fflush(stdout);
    fprintf(stderr, "rainbow-token-emu: %s\n", message.c_str());
}

} // namespace emu
