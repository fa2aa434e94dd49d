/* Multiplication by byte shuffles. A multiplier is two tables: the image of each low nibble, and of each high
 * nibble. That is the same work in all four fields. */
#ifndef RB_KERNELS_SIMD_BY_TABLES_H
#define RB_KERNELS_SIMD_BY_TABLES_H

enum { MULTIPLIER = 2 * LANE, MULTIPLIES_BY_TABLES = true };

/* A factor is a multiplier in registers. An operand is a vector made ready for any number of factors. */
typedef struct factor {
    vec low, high;
} factor, operand;

INLINE factor factor_at(const uint8_t *multiplier) {
    return (factor){vec_of_lane(multiplier), vec_of_lane(multiplier + LANE)};
}

INLINE operand operand_of(vec value) {
    return (operand){vec_low_nibbles(value), vec_high_nibbles(value)};
}

INLINE vec times(factor scalar, operand value) {
    return vec_shuffle(scalar.low, value.low) ^ vec_shuffle(scalar.high, value.high);
}

/* Adds a product to each of `count` sums, one table after the other so as to need few registers. */
INLINE void add_times(vec *sums, factor scalar, const operand *values, size_t count) {
    UNROLLED for (size_t v = 0; v < count; v++) sums[v] =
        vec_settled(sums[v] ^ vec_shuffle(scalar.low, values[v].low));
    UNROLLED for (size_t v = 0; v < count; v++) sums[v] =
        vec_settled(sums[v] ^ vec_shuffle(scalar.high, values[v].high));
}

/* Writes multipliers `step` bytes apart, for maps that are linear over GF(2). Byte j of each word of `images`
 * is what its map makes of the byte 2^j. The words fill whole vectors, and may be overwritten. */
INLINE void write_multipliers(uint8_t *out, size_t step, const uint8_t *images, size_t count) {
    enum { NO = 128 };
    /* Entry x of a table sums the images of the bits that are set in x. */
    /* clang-format off */
    static const uint8_t terms[4][MULTIPLIER] = {
        {NO,  0, NO,  0, NO,  0, NO,  0, NO,  0, NO,  0, NO,  0, NO,  0,
         NO,  4, NO,  4, NO,  4, NO,  4, NO,  4, NO,  4, NO,  4, NO,  4},
        {NO, NO,  1,  1, NO, NO,  1,  1, NO, NO,  1,  1, NO, NO,  1,  1,
         NO, NO,  5,  5, NO, NO,  5,  5, NO, NO,  5,  5, NO, NO,  5,  5},
        {NO, NO, NO, NO,  2,  2,  2,  2, NO, NO, NO, NO,  2,  2,  2,  2,
         NO, NO, NO, NO,  6,  6,  6,  6, NO, NO, NO, NO,  6,  6,  6,  6},
        {NO, NO, NO, NO, NO, NO, NO, NO,  3,  3,  3,  3,  3,  3,  3,  3,
         NO, NO, NO, NO, NO, NO, NO, NO,  7,  7,  7,  7,  7,  7,  7,  7},
    };
    /* clang-format on */
    for (size_t i = 0; i < count; i++, out += step) {
        const vec word = vec_of_word(rb_load64(images + 8 * i));
        UNROLLED for (size_t at = 0; at < MULTIPLIER; at += VECTOR) {
            vec table = vec_of_byte(0);
            UNROLLED for (size_t bit = 0; bit < 4; bit++) table ^=
                vec_shuffle(word, vec_load(terms[bit] + at));
            vec_store(out + at, table);
        }
    }
}

/* The rest is for the solver, which keeps one element in each byte and has a new scalar in each lane at every
 * step. It works in the tower, where logarithms in GF(16) make a table in a few instructions. */

/* For each field, the images of the map to the working field, and of its inverse. */
static const uint64_t working_field_maps[4][2] = {[RB_T16] = {0x08040201, 0x08040201},
                                                  [RB_D16] = {0x0e060401, 0x0c020601},
                                                  [RB_T256] = {0x8040201008040201, 0x8040201008040201},
                                                  [RB_A256] = {0xc4589a566c664101, 0xdf03e7f3b05cbc01}};

/* To the base 4. Whatever is added to the logarithm of zero, a shuffle by the sum gives zero. */
enum { LOG_ZERO = 0xf0 };
static const uint8_t logarithms[LANE] = {LOG_ZERO, 0, 5, 10, 1, 4, 2, 8, 6, 13, 9, 7, 11, 12, 3, 14};
static const uint8_t powers[LANE] = {1, 4, 6, 14, 5, 2, 8, 11, 7, 10, 3, 12, 13, 9, 15};

INLINE vec look_up(const uint8_t table[LANE], vec indices) {
    return vec_shuffle(vec_of_lane(table), indices);
}

INLINE vec add_logarithms(vec a, vec b) {
    const vec sum = vec_add_saturated(a, b);
    return vec_min(sum, vec_subtract(sum, vec_of_byte(15)));
}

/* All bytes of a lane of `scalar` are equal. (a + b c) x = a x + b x c, and times c that is
 * 8 b x + (a + b) x c. */
INLINE factor working_factor(vec scalar, bool nibbles) {
    static const uint8_t eight_powers[LANE] = {8, 11, 7, 10, 3, 12, 13, 9, 15, 1, 4, 6, 14, 5, 2};
    const vec all = vec_of_lane(logarithms), powers_c = vec_shift_up(vec_of_lane(powers));
    const vec a = add_logarithms(all, look_up(logarithms, nibbles ? scalar : vec_low_nibbles(scalar)));
    if (nibbles) return (factor){look_up(powers, a), vec_of_byte(0)};
    const vec b = add_logarithms(all, look_up(logarithms, vec_high_nibbles(scalar)));
    return (factor){look_up(powers, a) | vec_shuffle(powers_c, b),
                    vec_shuffle(powers_c, a) ^ vec_shuffle(vec_of_lane(eight_powers) | powers_c, b)};
}

INLINE vec working_times(factor scalar, operand value, bool nibbles) {
    return nibbles ? vec_shuffle(scalar.low, value.low) : times(scalar, value);
}

/* 1 / (a + b c) = (a + b + b c) / (a (a + b) + 8 b^2) */
INLINE vec working_inverse(vec scalar, bool nibbles) {
    static const uint8_t inverse_logarithms[LANE] = {LOG_ZERO, 0, 10, 5, 14, 11, 13, 7,
                                                     9,        2, 6,  8, 4,  3,  12, 1};
    static const uint8_t eight_squares[LANE] = {0, 8, 4, 12, 7, 15, 3, 11, 14, 6, 10, 2, 9, 1, 13, 5};
    if (nibbles) return vec_shuffle(look_up(powers, vec_of_lane(inverse_logarithms)), scalar);
    const vec a = vec_low_nibbles(scalar), b = vec_high_nibbles(scalar), sum = look_up(logarithms, a ^ b);
    const vec norm = look_up(powers, add_logarithms(look_up(logarithms, a), sum)) ^ look_up(eight_squares, b);
    const vec over_norm = look_up(inverse_logarithms, norm);
    return look_up(powers, add_logarithms(sum, over_norm)) |
           vec_shift_up(look_up(powers, add_logarithms(look_up(logarithms, b), over_norm)));
}

#endif
