/* Vectors of 32 bytes. */
#ifndef RB_KERNELS_AVX2_VECTOR_H
#define RB_KERNELS_AVX2_VECTOR_H

typedef __m256i vec;
enum { VECTOR = 32 };

INLINE __m128i lane_load(const uint8_t *from) {
    return _mm_loadu_si128((const __m128i *)from);
}

INLINE vec vec_load(const uint8_t *from) {
    return _mm256_loadu_si256((const vec *)from);
}

INLINE void vec_store(uint8_t *to, vec value) {
    _mm256_storeu_si256((vec *)to, value);
}

/* These two touch only `size` bytes, fewer than a vector. They agree on where in the vector each byte goes,
 * which may be two places. */
INLINE vec vec_load_short(const uint8_t *from, size_t size) {
    if (size >= LANE) return _mm256_set_m128i(lane_load(from + size - LANE), lane_load(from));
    uint64_t words[2];
    load_short_words(words, from, size);
    return _mm256_set_epi64x(0, 0, (long long)words[1], (long long)words[0]);
}

INLINE void vec_store_short(uint8_t *to, vec value, size_t size) {
    if (size >= LANE) {
        _mm_storeu_si128((__m128i *)(to + size - LANE), _mm256_extracti128_si256(value, 1));
        _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(value));
    } else {
        store_short_words(to, (uint64_t)_mm256_extract_epi64(value, 0),
                          (uint64_t)_mm256_extract_epi64(value, 1), size);
    }
}

/* For these two, the lanes lie `stride` bytes apart. */
INLINE vec vec_load_lanes(const uint8_t *from, size_t stride) {
    return _mm256_set_m128i(lane_load(from + stride), lane_load(from));
}

INLINE void vec_store_lanes(uint8_t *to, size_t stride, vec value) {
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(value));
    _mm_storeu_si128((__m128i *)(to + stride), _mm256_extracti128_si256(value, 1));
}

/* These three repeat their argument across the vector. */
INLINE vec vec_of_byte(uint8_t byte) {
    return _mm256_set1_epi8((char)byte);
}

INLINE vec vec_of_word(uint64_t word) {
    return _mm256_set1_epi64x((long long)word);
}

INLINE vec vec_of_lane(const uint8_t *from) {
    return _mm256_broadcastsi128_si256(lane_load(from));
}

/* Hides where a value came from. Otherwise the compiler loads it twice, or regroups a chain of sums and runs
 * out of registers. */
INLINE vec vec_settled(vec value) {
    __asm__("" : "+x"(value));
    return value;
}

INLINE uint8_t vec_first_byte(vec value) {
    return (uint8_t)_mm_cvtsi128_si32(_mm256_castsi256_si128(value));
}

INLINE vec vec_low_nibbles(vec value) {
    return value & vec_of_byte(15);
}

INLINE vec vec_high_nibbles(vec value) {
    return vec_low_nibbles(_mm256_srli_epi16(value, 4));
}

/* Moves each byte, which is below 16, to its high nibble. */
INLINE vec vec_shift_up(vec nibbles) {
    return _mm256_slli_epi16(nibbles, 4);
}

/* Gives each nibble of the vector's first half its own byte. */
INLINE vec vec_spread_nibbles(vec packed) {
    const vec pairs = _mm256_cvtepu8_epi16(_mm256_castsi256_si128(packed));
    return vec_low_nibbles(pairs | _mm256_slli_epi16(pairs, 4));
}

/* Looks each index up in its own lane of the table. An index is below 16, or from 128 for zero. */
INLINE vec vec_shuffle(vec table, vec indices) {
    return _mm256_shuffle_epi8(table, indices);
}

/* These two interleave the bytes of one half of each lane. */
INLINE vec vec_zip_low(vec a, vec b) {
    return _mm256_unpacklo_epi8(a, b);
}

INLINE vec vec_zip_high(vec a, vec b) {
    return _mm256_unpackhi_epi8(a, b);
}

/* These four work on unsigned bytes. */
INLINE vec vec_add_saturated(vec a, vec b) {
    return _mm256_adds_epu8(a, b);
}

INLINE vec vec_subtract(vec a, vec b) {
    return _mm256_sub_epi8(a, b);
}

INLINE vec vec_min(vec a, vec b) {
    return _mm256_min_epu8(a, b);
}

INLINE vec vec_equal(vec a, vec b) {
    return _mm256_cmpeq_epi8(a, b);
}

/* Indices for vec_shuffle, if the table has the positions from `first` on: any other position gives zero. */
INLINE vec vec_lane_indices(vec positions, uint8_t first) {
    return vec_add_saturated(positions ^ vec_of_byte(first), vec_of_byte(128 - LANE));
}

#endif
