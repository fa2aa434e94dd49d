// The models compute with OpenSSL, so that they share no code with the firmware that they check.
#pragma once

#include <cstdint>
#include <span>

namespace emu {

// Bytes lie in the words in little-endian order. The key has 4 or 8 words.
void aes_encrypt(std::span<const uint32_t> key, uint32_t block[4]);

// SHA-256's 64 rounds without the final addition. The words are plain numbers.
void sha256_rounds(uint32_t state[8], const uint32_t block[16]);

} // namespace emu
