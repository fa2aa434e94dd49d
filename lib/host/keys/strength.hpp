// The new secrets that a first guess would find. Both take UTF-8, and a time that depends only on its length.
#pragma once

#include "rainbow/bytes.hpp"

namespace rainbow {

inline constexpr size_t least_passphrase_characters = 8;

bool is_weak_passphrase(ByteView passphrase);
// One repeated character, or a run such as 123456, 987654, 7890123 or abcdef.
bool is_weak_pin(ByteView pin);

} // namespace rainbow
