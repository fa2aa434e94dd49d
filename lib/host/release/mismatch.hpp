// Finding the innocent reason why a file is not the one that was signed. It is rejected all the same.
#pragma once

#include "rainbow/digest.hpp"

namespace rainbow {

// Fills the buffer unless the bytes end first, and returns how many it gave.
using ReadSome = std::function<size_t(std::span<uint8_t>)>;

// A clause to add to the refusal, or nothing: the line endings or the encoding were changed, or the file is
// what a failed download leaves.
std::string explain_mismatch(const ReadSome &read, Hash hash, ByteView signed_digest);

} // namespace rainbow
