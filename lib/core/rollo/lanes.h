/* The vector type in which the kernels are written once for every CPU. The including file first defines
 *   LANES      the 64-bit words in a vector, 2 or 4;
 *   UNROLLED   a pragma for short loops, or nothing where code size matters more;
 *   multiply_low and multiply_high, the carry-less products of the first and of the second words of two
 * pairs. */
#ifndef RB_ROLLO_LANES_H
#define RB_ROLLO_LANES_H

#include "base/bytes.h"
#include "rollo/kernels.h"

typedef uint64_t lanes __attribute__((vector_size(8 * LANES), aligned(8), may_alias));

/* For a function that is called with constant shapes, and compiled once for each. */
#define SPECIALISED static inline __attribute__((always_inline))

static inline lanes *lanes_at(rb_table table, size_t word, size_t row) {
    return (lanes *)(rb_plane(table, word) + row);
}

static inline lanes splat(uint64_t word) {
    return (lanes){0} + word;
}

/* All ones in each lane that is not zero. No lane has more than one bit set. */
static inline lanes mask_of(lanes bit) {
#if LANES == 4
    return (lanes)(bit != 0);
#else
    /* Without a vector comparison, the compiler might branch. */
    return -(-bit >> 63);
#endif
}

#endif
