/* The kernels that multiply, reduce and transpose. See lanes.h for how to include this. */
#ifndef RB_ROLLO_KERNELS_ARITHMETIC_H
#define RB_ROLLO_KERNELS_ARITHMETIC_H

#include "rollo/lanes.h"

/* Adds the 128-bit products for two rows to planes `word` and `word + 1` of their sums. */
static inline void add_products(rb_pair *sums, size_t word, rb_pair first, rb_pair second) {
    sums[word] ^= __builtin_shufflevector(first, second, 0, 2);
    sums[word + 1] ^= __builtin_shufflevector(first, second, 1, 3);
}

/* Karatsuba's identity, a_i b_j + a_j b_i = (a_i + a_j)(b_i + b_j) + a_i b_i + a_j b_j, for every two words.
 */
SPECIALISED void scale_words(rb_table wide, rb_table in, const rb_poly *factor, size_t words) {
    rb_pair b[RB_POLY_WORDS];
    UNROLLED for (size_t i = 0; i < words; i++) b[i] = (rb_pair){factor->word[i], factor->word[i]};
    for (size_t row = 0; row < in.rows; row += 2) {
        rb_pair a[RB_POLY_WORDS], first[RB_POLY_WORDS], second[RB_POLY_WORDS], sums[2 * RB_POLY_WORDS];
        UNROLLED for (size_t i = 0; i < 2 * words; i++) sums[i] = *(rb_pair *)(rb_plane(wide, i) + row);
        UNROLLED for (size_t i = 0; i < words; i++) {
            a[i] = *(rb_pair *)(rb_plane(in, i) + row);
            first[i] = multiply_low(a[i], b[i]);
            second[i] = multiply_high(a[i], b[i]);
            add_products(sums, 2 * i, first[i], second[i]);
            UNROLLED for (size_t j = 0; j < i; j++) {
                add_products(sums, i + j, multiply_low(a[i] ^ a[j], b[i] ^ b[j]) ^ first[i] ^ first[j],
                             multiply_high(a[i] ^ a[j], b[i] ^ b[j]) ^ second[i] ^ second[j]);
            }
        }
        UNROLLED for (size_t i = 0; i < 2 * words; i++) * (rb_pair *)(rb_plane(wide, i) + row) = sums[i];
    }
}

static void scale(const rb_table *wide, const rb_table *in, const rb_poly *factor) {
    if (in->words == 2)
        scale_words(*wide, *in, factor, 2);
    else if (in->words == 3)
        scale_words(*wide, *in, factor, 3);
    else
        scale_words(*wide, *in, factor, 4);
}

/* `bit` is not a multiple of 64. */
static inline lanes word_from(rb_table table, size_t bit, size_t row) {
    return *lanes_at(table, bit / 64, row) >> bit % 64 | *lanes_at(table, bit / 64 + 1, row)
                                                             << (64 - bit % 64);
}

/* The quotient is the upper half, plus the few bits that folding this half would push past the degree again.
 */
SPECIALISED void reduce_words(rb_table out, rb_table wide, rb_modulus modulus, size_t words, size_t taps) {
    for (size_t row = 0; row < out.rows; row += LANES) {
        lanes quotient[RB_POLY_WORDS], rest[RB_POLY_WORDS];
        const lanes highest = word_from(wide, 2u * modulus.degree - 64, row);
        UNROLLED for (size_t i = 0; i < words; i++) quotient[i] =
            word_from(wide, modulus.degree + 64 * i, row);
        UNROLLED for (size_t t = 0; t < taps; t++) quotient[0] ^= highest >> (64 - modulus.taps[t]);
        UNROLLED for (size_t i = 0; i < words; i++) {
            rest[i] = *lanes_at(wide, i, row) ^ quotient[i];
            UNROLLED for (size_t t = 0; t < taps; t++) {
                rest[i] ^= quotient[i] << modulus.taps[t];
                if (i > 0) rest[i] ^= quotient[i - 1] >> (64 - modulus.taps[t]);
            }
        }
        rest[words - 1] &= UINT64_MAX >> (64 - modulus.degree % 64);
        UNROLLED for (size_t i = 0; i < 2 * words; i++) * lanes_at(wide, i, row) = splat(0);
        UNROLLED for (size_t i = 0; i < words; i++) * lanes_at(out, i, row) = rest[i];
    }
}

static void reduce(const rb_table *out, const rb_table *wide, const rb_modulus *modulus) {
    const size_t taps = modulus->taps[1] ? 3 : 1;
    if (out->words > 2)
        reduce_words(*out, *wide, *modulus, rb_min(out->words, RB_POLY_WORDS), taps);
    else if (taps == 1)
        reduce_words(*out, *wide, *modulus, 2, 1);
    else
        reduce_words(*out, *wide, *modulus, 2, 3);
}

/* Exchanges the upper `width` bits of each 2 * width in `a` with the lower ones in `b`. */
static inline void exchange_bits(lanes *a, lanes *b, size_t width) {
    static const uint64_t lower[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                     0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};
    const lanes change = (*a >> width ^ *b) & lower[__builtin_ctz((unsigned)width)];
    *a ^= change << width;
    *b ^= change;
}

/* The same exchange between lanes `width` apart, which brings rows that far apart into different vectors. */
static inline void exchange_lanes(lanes *a, lanes *b, size_t width) {
    const lanes x = *a, y = *b;
#if LANES == 4
    *a = width == 1 ? __builtin_shufflevector(x, y, 0, 4, 2, 6) : __builtin_shufflevector(x, y, 0, 1, 4, 5);
    *b = width == 1 ? __builtin_shufflevector(x, y, 1, 5, 3, 7) : __builtin_shufflevector(x, y, 2, 3, 6, 7);
#else
    (void)width;
    *a = __builtin_shufflevector(x, y, 0, 2);
    *b = __builtin_shufflevector(x, y, 1, 3);
#endif
}

/* The rounds of a transposition that stay among `count` vectors, whose rows are `apart` apart. */
SPECIALISED void exchange_among(lanes *rows, size_t count, size_t apart) {
    UNROLLED for (size_t step = count / 2; step > 0; step /= 2) {
        UNROLLED for (size_t i = 0; i < count; i++) {
            if (!(i & step)) exchange_bits(&rows[i], &rows[i + step], step * apart);
        }
    }
}

static void transpose_block(uint64_t *out, const uint64_t *in) {
    lanes rows[8];
    for (size_t first = 0; first < 8; first += LANES) {
        UNROLLED for (size_t i = 0; i < 8; i++) rows[i] = *(const lanes *)(in + first + 8 * i);
        exchange_among(rows, 8, 8);
        UNROLLED for (size_t i = 0; i < 8; i++) * (lanes *)(out + first + 8 * i) = rows[i];
    }
    UNROLLED for (size_t first = 0; first < 64; first += 8) {
        lanes *eight = (lanes *)(out + first);
        exchange_among(eight, 8 / LANES, LANES);
        UNROLLED for (size_t i = 0; i < 8 / LANES; i += 2) {
            UNROLLED for (size_t width = 1; width < LANES; width *= 2) {
                exchange_lanes(&eight[i], &eight[i + 1], width);
                exchange_bits(&eight[i], &eight[i + 1], width);
                exchange_lanes(&eight[i], &eight[i + 1], width);
            }
        }
    }
}

static void transpose(const rb_table *out, const rb_table *in) {
    for (size_t i = 0; i < out->words; i++)
        for (size_t j = 0; j < in->words; j++)
            transpose_block(rb_plane(*out, i) + 64 * j, rb_plane(*in, j) + 64 * i);
}

static void scatter(const rb_table *out, const rb_poly *value, const rb_poly *pattern) {
    const rb_table table = *out;
    const lanes low = splat(value->word[0]), high = splat(value->word[1]);
    lanes first_bits;
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) first_bits[lane] = 1u << lane;
    for (size_t row = 0; row < table.rows; row += LANES) {
        const lanes chosen = mask_of(splat(pattern->word[row / 64] >> row % 64) & first_bits);
        *lanes_at(table, 0, row) ^= low & chosen;
        *lanes_at(table, 1, row) ^= high & chosen;
    }
}

SPECIALISED void convolve_directly(rb_pair *out, const uint64_t *a, const uint64_t *b, size_t size) {
    rb_pair window[RB_LARGEST_DIRECT_CONVOLUTION + 1] = {{0}};
    UNROLLED for (size_t i = 0; i < size; i++) {
        const rb_pair word = {a[i], 0};
        out[i] = window[0] ^ multiply_low(word, (rb_pair){b[0], 0});
        UNROLLED for (size_t j = 1; j < size; j++) window[j - 1] =
            window[j] ^ multiply_low(word, (rb_pair){b[j], 0});
    }
    UNROLLED for (size_t i = 0; i < size; i++) out[size + i] = window[i];
}

/* Karatsuba's method, at most five levels deep. */
static void convolve(rb_pair *out, const uint64_t *a, const uint64_t *b, size_t size, rb_pair *scratch) {
    switch (size) {
    case 6: convolve_directly(out, a, b, 6); return;
    case 7: convolve_directly(out, a, b, 7); return;
    case 8: convolve_directly(out, a, b, 8); return;
    default: break;
    }
    const size_t half = size / 2;
    rb_pair *middle = scratch, *deeper = scratch + size + half;
    uint64_t *sum_a = (uint64_t *)(scratch + size), *sum_b = sum_a + half;
    for (size_t i = 0; i < half; i++) {
        sum_a[i] = a[i] ^ a[half + i];
        sum_b[i] = b[i] ^ b[half + i];
    }
    convolve(out, a, b, half, deeper);
    convolve(out + size, a + half, b + half, half, deeper);
    convolve(middle, sum_a, sum_b, half, deeper);
    for (size_t i = 0; i < half; i++) {
        const rb_pair inner = out[half + i] ^ out[size + i];
        out[half + i] = inner ^ out[i] ^ middle[i];
        out[size + i] = inner ^ out[size + half + i] ^ middle[half + i];
    }
}

#endif
