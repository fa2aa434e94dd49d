// Reading text as people save it, and showing text that cannot be trusted.
#pragma once

#include "rainbow/bytes.hpp"

namespace rainbow {

// The text in `bytes`, without a byte-order mark. It points into `bytes`, or into `storage` if it had to be
// converted from UTF-16. Other bytes pass unchanged, so the result need not be valid UTF-8.
std::string_view decode_text(ByteView bytes, Secret &storage);
// A PIN or passphrase from any source: decoded, trimmed, and refused unless it is UTF-8.
Secret normalise_secret(ByteView bytes);

bool is_utf8(std::string_view text);
// Without outer ASCII white space.
std::string_view trim(std::string_view text);
// Removes the first line from `text` and returns it without its LF or CRLF.
std::string_view take_line(std::string_view &text);
// The same, but a lone CR ends a line too.
std::string_view take_any_line(std::string_view &text);
std::string to_lower(std::string_view text);
std::string join(std::span<const std::string> parts, std::string_view separator);
// Decimal digits only.
std::optional<uint64_t> parse_number(std::string_view text);
// "1 file", "2 files".
std::string counted(uint64_t count, std::string_view noun);
// "16 MiB" for a whole number of KiB or MiB, otherwise "123 bytes".
std::string size_text(uint64_t size);

// Escapes whatever could move the cursor, start a line or reorder one, and bytes that are not UTF-8.
std::string printable(std::string_view text);
// Printable, in double quotes, and cut short if it is very long.
std::string quote(std::string_view text);

// The few names that a mistyped one most likely meant; empty if none is close.
std::vector<std::string> nearest(std::string_view typed, std::span<const std::string> names);

} // namespace rainbow
