/* SHA-256 on the SHA extensions, which hold the state as the words ABEF and CDGH, from the top down. */
#include "kernels/avx2/intrinsics.h"
#include "kernels/avx2/x86.h"
#include "kernels/sha2_constants.h"
#include "kernels/simd/simd.h"

TARGET_BEGIN("sha,sse4.1")

INLINE __m128i load(const void *from) {
    return _mm_loadu_si128(from);
}

void rb_sha_ni_sha256(uint32_t state[8], const uint8_t *data, size_t blocks) {
    enum { REVERSE = 0x1b, HIGH_HALF = 0x0e };
    const __m128i big_endian = _mm_shuffle_epi32(load(reversed_positions), REVERSE);
    __m128i abef = _mm_shuffle_epi32(_mm_unpacklo_epi64(load(state), load(state + 4)), REVERSE);
    __m128i cdgh = _mm_shuffle_epi32(_mm_unpackhi_epi64(load(state), load(state + 4)), REVERSE);
    for (; blocks > 0; blocks--, data += 64) {
        const __m128i abef_before = abef, cdgh_before = cdgh;
        __m128i words[4];
        UNROLLED for (size_t i = 0; i < 16; i++) {
            if (i < 4) {
                words[i] = _mm_shuffle_epi8(load(data + 16 * i), big_endian);
            } else {
                const __m128i last = words[(i + 3) % 4];
                const __m128i partial = _mm_sha256msg1_epu32(words[i % 4], words[(i + 1) % 4]);
                words[i % 4] = _mm_sha256msg2_epu32(
                    _mm_add_epi32(partial, _mm_alignr_epi8(last, words[(i + 2) % 4], 4)), last);
            }
            const __m128i input = _mm_add_epi32(words[i % 4], load(rb_sha256_constants + 4 * i));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(input, HIGH_HALF));
        }
        abef = _mm_add_epi32(abef, abef_before);
        cdgh = _mm_add_epi32(cdgh, cdgh_before);
    }
    abef = _mm_shuffle_epi32(abef, REVERSE);
    cdgh = _mm_shuffle_epi32(cdgh, REVERSE);
    _mm_storeu_si128((__m128i *)state, _mm_unpacklo_epi64(abef, cdgh));
    _mm_storeu_si128((__m128i *)(state + 4), _mm_unpackhi_epi64(abef, cdgh));
}

TARGET_END
