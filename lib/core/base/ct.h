/* Constant-time primitives. A mask is all ones or all zeros, and nothing else. */
#ifndef RB_BASE_CT_H
#define RB_BASE_CT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks secret-derived memory as public for the valgrind check. Each use says why that is safe. */
#ifdef RB_CHECK_CONSTANT_TIME
#include <valgrind/memcheck.h>
#define RB_DECLASSIFY(data, size) ((void)VALGRIND_MAKE_MEM_DEFINED(data, size))
#else
#define RB_DECLASSIFY(data, size) ((void)(data), (void)(size))
#endif

/* Hides a value from the optimiser, which could otherwise turn a mask back into a branch. */
static inline uint32_t rb_barrier(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

/* `bit` is 0 or 1. */
static inline uint32_t rb_mask_of_bit(uint32_t bit) {
    return rb_barrier(0u - bit);
}

static inline uint32_t rb_mask_nonzero(uint32_t value) {
    return rb_mask_of_bit((value | (0u - value)) >> 31);
}

/* Lets the code branch on a secret-derived mask. */
static inline bool rb_reveal(uint32_t mask) {
    RB_DECLASSIFY(&mask, sizeof mask);
    return mask != 0;
}

/* Reveals whether two secrets are equal, and nothing about where they differ. */
static inline bool rb_equal(const void *a, const void *b, size_t size) {
    uint32_t difference = 0;
    for (size_t i = 0; i < size; i++)
        difference |= (uint32_t)(((const uint8_t *)a)[i] ^ ((const uint8_t *)b)[i]);
    return !rb_reveal(rb_mask_nonzero(difference));
}

#endif
