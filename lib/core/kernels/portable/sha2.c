/* The two SHA-2 compression functions, which differ only in word size, rotations and round count. */
#include "base/bytes.h"
#include "kernels/sha2_constants.h"
#include "kernels/symmetric.h"

#define ROTATE(x, n) ((x) >> (n) | (x) << (8 * sizeof(x) - (n)))
#define BIG_SIGMA(x, p, q, r) (ROTATE(x, p) ^ ROTATE(x, q) ^ ROTATE(x, r))
#define SMALL_SIGMA(x, p, q, r) (ROTATE(x, p) ^ ROTATE(x, q) ^ (x) >> (r))

/* Eight rounds are unrolled, so that the working variables are renamed and never moved. */
#define COMPRESS(word, rounds, load, constants, sum0, sum1, sigma0, sigma1)                                  \
    word w[rounds];                                                                                          \
    for (; blocks > 0; blocks--, data += 16 * sizeof(word)) {                                                \
        word v[8];                                                                                           \
        for (size_t t = 0; t < 16; t++) w[t] = load(data + t * sizeof(word));                                \
        for (size_t t = 16; t < (rounds); t++)                                                               \
            w[t] = sigma1(w[t - 2]) + w[t - 7] + sigma0(w[t - 15]) + w[t - 16];                              \
        _Pragma("GCC unroll 8") for (size_t i = 0; i < 8; i++) v[i] = state[i];                              \
        for (size_t t = 0; t < (rounds); t += 8) {                                                           \
            _Pragma("GCC unroll 8") for (size_t i = 0; i < 8; i++) {                                         \
                const word a = v[(8 - i) % 8], b = v[(9 - i) % 8], c = v[(10 - i) % 8];                      \
                const word e = v[(12 - i) % 8], f = v[(13 - i) % 8], g = v[(14 - i) % 8];                    \
                const word sum = v[7 - i] + sum1(e) + (g ^ (e & (f ^ g))) + (constants)[t + i] + w[t + i];   \
                v[(11 - i) % 8] += sum;                                                                      \
                v[7 - i] = sum + sum0(a) + (b ^ ((a ^ b) & (b ^ c)));                                        \
            }                                                                                                \
        }                                                                                                    \
        _Pragma("GCC unroll 8") for (size_t i = 0; i < 8; i++) state[i] += v[i];                             \
    }                                                                                                        \
    rb_wipe(w, sizeof w)

#define SUM0_256(x) BIG_SIGMA(x, 2, 13, 22)
#define SUM1_256(x) BIG_SIGMA(x, 6, 11, 25)
#define SIGMA0_256(x) SMALL_SIGMA(x, 7, 18, 3)
#define SIGMA1_256(x) SMALL_SIGMA(x, 17, 19, 10)

void rb_portable_sha256(uint32_t state[8], const uint8_t *data, size_t blocks) {
    COMPRESS(uint32_t, 64, rb_load32_be, rb_sha256_constants, SUM0_256, SUM1_256, SIGMA0_256, SIGMA1_256);
}

#define SUM0_512(x) BIG_SIGMA(x, 28, 34, 39)
#define SUM1_512(x) BIG_SIGMA(x, 14, 18, 41)
#define SIGMA0_512(x) SMALL_SIGMA(x, 1, 8, 7)
#define SIGMA1_512(x) SMALL_SIGMA(x, 19, 61, 6)

void rb_portable_sha512(uint64_t state[8], const uint8_t *data, size_t blocks) {
    COMPRESS(uint64_t, 80, rb_load64_be, rb_sha512_constants, SUM0_512, SUM1_512, SIGMA0_512, SIGMA1_512);
}
