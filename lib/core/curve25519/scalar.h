/* Scalars, and constant-time arithmetic modulo the group order L = 2^252 + 2774...8493. */
#ifndef RB_CURVE25519_SCALAR_H
#define RB_CURVE25519_SCALAR_H

#include <stdbool.h>
#include <stdint.h>

enum { RB_SCALAR_WORDS = 8, RB_SCALAR_BYTES = 32 };

typedef struct rb_scalar {
    uint32_t word[RB_SCALAR_WORDS];
} rb_scalar;

static inline uint32_t rb_scalar_bit(const rb_scalar *scalar, int index) {
    return scalar->word[index / 32] >> (index % 32) & 1;
}

/* A secret scalar from random bytes, as in RFC 7748: a multiple of 8 whose top bit is bit 254. */
void rb_scalar_clamp(rb_scalar *out, const uint8_t bytes[RB_SCALAR_BYTES]);
/* False if the number is not below L. For public input only. */
bool rb_scalar_decode(rb_scalar *out, const uint8_t bytes[RB_SCALAR_BYTES]);
void rb_scalar_reduce(rb_scalar *out, const uint8_t wide[2 * RB_SCALAR_BYTES]);
/* a * b + c modulo L */
void rb_scalar_multiply_add(rb_scalar *out, const rb_scalar *a, const rb_scalar *b, const rb_scalar *c);
/* Rewrites a scalar below 2^255 so that, modulo L, bit i stands for +2^i if set and for -2^i if clear. */
void rb_scalar_to_signs(rb_scalar *out, const rb_scalar *scalar);

#endif
