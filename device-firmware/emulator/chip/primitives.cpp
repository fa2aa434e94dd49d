#include "chip/primitives.hpp"

// Only the old interfaces expose a single compression, or a block without a context.
#define OPENSSL_API_COMPAT 10101
#include <openssl/aes.h>
#include <openssl/sha.h>

#include <algorithm>
#include <vector>

namespace emu {

void aes_encrypt(std::span<const uint32_t> key, uint32_t block[4]) {
    static std::vector<uint32_t> expanded_from;
    static AES_KEY schedule;
    if (!std::ranges::equal(key, expanded_from)) {
        expanded_from.assign(key.begin(), key.end());
        AES_set_encrypt_key(reinterpret_cast<const uint8_t *>(key.data()), int(32 * key.size()), &schedule);
    }
    auto *bytes = reinterpret_cast<uint8_t *>(block);
    AES_encrypt(bytes, bytes, &schedule);
}

void sha256_rounds(uint32_t state[8], const uint32_t block[16]) {
    uint32_t big_endian[16];
    std::transform(block, block + 16, big_endian, [](uint32_t word) { return __builtin_bswap32(word); });
    SHA256_CTX context{};
    std::copy_n(state, 8, context.h);
    SHA256_Transform(&context, reinterpret_cast<const uint8_t *>(big_endian));
    for (int i = 0; i < 8; i++) state[i] = context.h[i] - state[i];
}

} // namespace emu
