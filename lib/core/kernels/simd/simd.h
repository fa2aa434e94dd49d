/* This folder holds the kernels that every vector back end shares. They are headers, because each back end
 * compiles them for its own instructions. Its source includes, in this order:
 *
 *   1. its vector.h: the type `vec` of VECTOR bytes, with ^, & and |, and the vec_ functions (which
 *      avx2/vector.h describes);
 *   2. one way to multiply: simd/by_tables.h or gfni/by_matrices.h;
 *   3. simd/kernels.h, after it has chosen its tile sizes. */
#ifndef RB_KERNELS_SIMD_SIMD_H
#define RB_KERNELS_SIMD_SIMD_H

#include "base/ct.h"
#include "kernels/backend.h"

#ifdef __has_feature
#define CLANG_HAS(feature) __has_feature(feature)
#else
#define CLANG_HAS(feature) 0
#endif

/* For functions whose constant arguments must fold away, so that arrays of vectors become registers.
 * With a sanitizer's checks in every copy, that would take minutes to compile. */
#if defined(__SANITIZE_ADDRESS__) || CLANG_HAS(address_sanitizer) || !defined(__OPTIMIZE__)
#define INLINE static inline
#define UNROLLED
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define PRAGMA(text) _Pragma(#text)

/* The functions between these two may use the named instructions; the rest of the program stays baseline. */
#ifdef __clang__
#define TARGET_BEGIN(features)                                                                               \
    PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define TARGET_END PRAGMA(clang attribute pop)
#else
#define TARGET_BEGIN(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define TARGET_END PRAGMA(GCC pop_options)
#endif

enum { LANE = 16 }; /* bytes that a shuffle or an AES round works on */

/* Fewer than 16 bytes as two words, which overlap if there are at least 8. */
static inline void load_short_words(uint64_t words[2], const uint8_t *from, size_t size) {
    words[0] = words[1] = 0;
    if (size >= 8) {
        words[0] = rb_load64(from);
        words[1] = rb_load64(from + size - 8);
    } else {
        for (size_t i = 0; i < size; i++) words[0] |= (uint64_t)from[i] << 8 * i;
    }
}

static inline void store_short_words(uint8_t *to, uint64_t first, uint64_t second, size_t size) {
    if (size >= 8) {
        rb_store64(to + size - 8, second);
        rb_store64(to, first);
    } else {
        for (size_t i = 0; i < size; i++) to[i] = (uint8_t)(first >> 8 * i);
    }
}

static const uint8_t lane_positions[LANE] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const uint8_t reversed_positions[LANE] = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};

#endif
