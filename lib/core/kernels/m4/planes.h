/* 32 elements of a 16-element field as four planes: plane b has bit b of each. */
#ifndef RB_KERNELS_M4_PLANES_H
#define RB_KERNELS_M4_PLANES_H

#include "base/bytes.h"

#define RB_EACH_PLANE(b) _Pragma("GCC unroll 4") for (size_t b = 0; (b) < 4; (b)++)

enum { RB_PLANES_SIZE = 16 };

typedef struct rb_planes {
    uint32_t bit[4];
} rb_planes;

static inline __attribute__((always_inline)) void rb_exchange_bits(uint32_t *low, uint32_t *high,
                                                                   unsigned distance, uint32_t mask) {
    const uint32_t difference = (*low >> distance ^ *high) & mask;
    *high ^= difference;
    *low ^= difference << distance;
}

/* Turns four packed words into planes, and planes back into packed words. */
static inline __attribute__((always_inline)) rb_planes rb_transpose_planes(rb_planes it) {
    rb_exchange_bits(&it.bit[0], &it.bit[1], 1, 0x55555555);
    rb_exchange_bits(&it.bit[2], &it.bit[3], 1, 0x55555555);
    rb_exchange_bits(&it.bit[0], &it.bit[2], 2, 0x33333333);
    rb_exchange_bits(&it.bit[1], &it.bit[3], 2, 0x33333333);
    return it;
}

static inline __attribute__((always_inline)) rb_planes rb_load_planes(const uint8_t *packed) {
    rb_planes words;
    RB_EACH_PLANE(b) words.bit[b] = rb_load32(packed + 4 * b);
    return rb_transpose_planes(words);
}

static inline __attribute__((always_inline)) void rb_add_planes(uint8_t *packed, rb_planes planes) {
    rb_planes words = rb_transpose_planes(planes);
    RB_EACH_PLANE(b) words.bit[b] ^= rb_load32(packed + 4 * b);
    RB_EACH_PLANE(b) rb_store32(packed + 4 * b, words.bit[b]);
}

#endif
