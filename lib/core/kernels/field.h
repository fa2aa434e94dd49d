/* The four fields, and constant-time arithmetic on single elements and on words of packed elements.
 * A vector in a 16-element field has two elements a byte, the even-numbered one in the low nibble. */
#ifndef RB_KERNELS_FIELD_H
#define RB_KERNELS_FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rb_field {
    RB_T16,  /* the tower GF(4)[b] / (b^2 + b + 2) over GF(4) = GF(2)[a] / (a^2 + a + 1) */
    RB_D16,  /* GF(2)[x] / (x^4 + x + 1) */
    RB_T256, /* T16[c] / (c^2 + c + 8) */
    RB_A256, /* GF(2)[x] / (x^8 + x^4 + x^3 + x + 1), the AES field */
} rb_field;

static inline bool rb_is_nibbles(rb_field field) {
    return field == RB_T16 || field == RB_D16;
}

/* Bytes in a vector of `count` elements. */
static inline size_t rb_packed_size(rb_field field, size_t count) {
    return rb_is_nibbles(field) ? (count + 1) / 2 : count;
}

static inline uint8_t rb_element(rb_field field, const uint8_t *vector, size_t index) {
    return (uint8_t)(rb_is_nibbles(field) ? vector[index / 2] >> 4 * (index & 1) & 15 : vector[index]);
}

static inline void rb_add_element(rb_field field, uint8_t *vector, size_t index, uint8_t value) {
    if (rb_is_nibbles(field))
        vector[index / 2] ^= (uint8_t)(value << 4 * (index & 1));
    else
        vector[index] ^= value;
}

/* Byte j of entry [field][i] is the product of the basis elements 2^i and 2^j. */
extern const uint64_t rb_basis_products[4][8];

/* Byte j of the result is scalar * 2^j. */
uint64_t rb_multiples(rb_field field, uint8_t scalar);
uint8_t rb_multiply(rb_field field, uint8_t a, uint8_t b);
/* The inverse of 0 is 0. */
uint8_t rb_invert(rb_field field, uint8_t a);

typedef uintptr_t rb_word;

/* Multiplies each element of a word by the scalar whose rb_multiples are given. */
static inline rb_word rb_scale_word(bool nibbles, rb_word word, const uint8_t multiples[8]) {
    rb_word product = 0;
    if (nibbles) {
#pragma GCC unroll 4
        for (size_t bit = 0; bit < 4; bit++) product ^= (word >> bit & UINTPTR_MAX / 15) * multiples[bit];
    } else {
#pragma GCC unroll 8
        for (size_t bit = 0; bit < 8; bit++) product ^= (word >> bit & UINTPTR_MAX / 255) * multiples[bit];
    }
    return product;
}

#ifdef __cplusplus
}
#endif
#endif
