/* The field kernels in C, in the widest limbs that the compiler can multiply. field_m4.S takes the same
 * steps. */
#include "curve25519/field.h"

#if defined(__SIZEOF_INT128__)
typedef uint64_t limb __attribute__((aligned(4), may_alias));
typedef unsigned __int128 wide;
#else
typedef uint32_t limb;
typedef uint64_t wide;
#endif

enum { LIMBS = RB_FE_BYTES / sizeof(limb), TOP = LIMBS - 1, BITS = 8 * sizeof(limb) };

#define UNROLLED _Pragma("GCC unroll 8")
#define INLINED static inline __attribute__((always_inline))

/* Returns the low limb of a * b + c + *carry, and leaves the high one as the next carry. */
INLINED limb multiply_add(limb a, limb b, limb c, limb *carry) {
    const wide product = (wide)a * b;
    limb low = (limb)product + c, high = (limb)(product >> BITS);
    high += low < c;
    low += *carry;
    *carry = high + (low < *carry);
    return low;
}

/* The top limb goes first, so that what passes 2^255 comes back, times 19, as the first carry of one pass. */
INLINED void scale_add(limb *out, const limb *a, limb factor, const limb *b) {
    limb carry = 0;
    const limb top = multiply_add(a[TOP], factor, b[TOP], &carry);
    carry = (carry << 1 | top >> (BITS - 1)) * 19;
    UNROLLED for (int i = 0; i < TOP; i++) out[i] = multiply_add(a[i], factor, b[i], &carry);
    out[TOP] = (top << 1 >> 1) + carry;
}

/* When `a` is `b`, the compiler computes each repeated product once. */
INLINED void multiply(limb *out, const limb *a, const limb *b) {
    limb product[2 * LIMBS] = {0};
    UNROLLED for (int i = 0; i < LIMBS; i++) {
        limb carry = 0;
        UNROLLED for (int j = 0; j < LIMBS; j++) product[i + j] =
            multiply_add(a[i], b[j], product[i + j], &carry);
        product[i + LIMBS] = carry;
    }
    scale_add(out, product + LIMBS, 38, product); /* 2^256 = 38 */
}

void rb_fe_portable_scale_add(rb_fe *out, const rb_fe *a, uint32_t factor, const rb_fe *b) {
    scale_add((limb *)out->word, (const limb *)a->word, factor, (const limb *)b->word);
}

void rb_fe_portable_multiply(rb_fe *out, const rb_fe *a, const rb_fe *b) {
    multiply((limb *)out->word, (const limb *)a->word, (const limb *)b->word);
}

void rb_fe_portable_square(rb_fe *out, const rb_fe *a) {
    multiply((limb *)out->word, (const limb *)a->word, (const limb *)a->word);
}

INLINED limb subtract(limb *out, const limb *a, const limb *b) {
    limb borrow = 0;
    UNROLLED for (int i = 0; i < LIMBS; i++) {
        const limb difference = a[i] - b[i], next = (limb)(a[i] < b[i]) | (difference < borrow);
        out[i] = difference - borrow;
        borrow = next;
    }
    return borrow;
}

/* Each borrow lent 2^256, which is 38 too much. After a second one the low limb is too large to borrow. */
void rb_fe_portable_subtract(rb_fe *out, const rb_fe *a, const rb_fe *b) {
    limb *result = (limb *)out->word;
    const limb excess[LIMBS] = {38 * subtract(result, (const limb *)a->word, (const limb *)b->word)};
    const limb borrow = subtract(result, result, excess);
    result[0] -= 38 * borrow;
}
