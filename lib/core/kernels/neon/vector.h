/* Vectors of 16 bytes. avx2/vector.h describes the functions. */
#ifndef RB_KERNELS_NEON_VECTOR_H
#define RB_KERNELS_NEON_VECTOR_H

#include <arm_neon.h>

typedef uint8x16_t vec;
enum { VECTOR = 16 };

INLINE vec vec_load(const uint8_t *from) {
    return vld1q_u8(from);
}

INLINE void vec_store(uint8_t *to, vec value) {
    vst1q_u8(to, value);
}

INLINE vec vec_load_short(const uint8_t *from, size_t size) {
    uint64_t words[2];
    load_short_words(words, from, size);
    return vcombine_u8(vcreate_u8(words[0]), vcreate_u8(words[1]));
}

INLINE void vec_store_short(uint8_t *to, vec value, size_t size) {
    const uint64x2_t words = vreinterpretq_u64_u8(value);
    store_short_words(to, vgetq_lane_u64(words, 0), vgetq_lane_u64(words, 1), size);
}

INLINE vec vec_load_lanes(const uint8_t *from, size_t stride) {
    (void)stride;
    return vec_load(from);
}

INLINE void vec_store_lanes(uint8_t *to, size_t stride, vec value) {
    (void)stride;
    vec_store(to, value);
}

INLINE vec vec_of_byte(uint8_t byte) {
    return vdupq_n_u8(byte);
}

INLINE vec vec_of_word(uint64_t word) {
    return vreinterpretq_u8_u64(vdupq_n_u64(word));
}

INLINE vec vec_of_lane(const uint8_t *from) {
    return vec_load(from);
}

INLINE vec vec_settled(vec value) {
    __asm__("" : "+w"(value));
    return value;
}

INLINE uint8_t vec_first_byte(vec value) {
    return vgetq_lane_u8(value, 0);
}

INLINE vec vec_low_nibbles(vec value) {
    return value & vec_of_byte(15);
}

INLINE vec vec_high_nibbles(vec value) {
    return vshrq_n_u8(value, 4);
}

INLINE vec vec_shift_up(vec nibbles) {
    return vshlq_n_u8(nibbles, 4);
}

INLINE vec vec_spread_nibbles(vec packed) {
    return vzip1q_u8(vec_low_nibbles(packed), vec_high_nibbles(packed));
}

INLINE vec vec_shuffle(vec table, vec indices) {
    return vqtbl1q_u8(table, indices);
}

INLINE vec vec_zip_low(vec a, vec b) {
    return vzip1q_u8(a, b);
}

INLINE vec vec_zip_high(vec a, vec b) {
    return vzip2q_u8(a, b);
}

INLINE vec vec_add_saturated(vec a, vec b) {
    return vqaddq_u8(a, b);
}

INLINE vec vec_subtract(vec a, vec b) {
    return vsubq_u8(a, b);
}

INLINE vec vec_min(vec a, vec b) {
    return vminq_u8(a, b);
}

INLINE vec vec_equal(vec a, vec b) {
    return vceqq_u8(a, b);
}

INLINE vec vec_lane_indices(vec positions, uint8_t first) {
    return positions ^ vec_of_byte(first);
}

#endif
