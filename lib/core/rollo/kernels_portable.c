/* The kernels for any CPU whose integer multiplier takes constant time, as the Cortex-M4's does. */
#include "rollo/kernels.h"

/* An integer product of every fourth bit sums at most eight ones in a place, so its carries stay in the gaps.
 */
static uint64_t multiply_32(uint32_t a, uint32_t b) {
    const uint32_t fourths = 0x11111111;
    uint64_t product = 0;
#pragma GCC unroll 4
    for (unsigned place = 0; place < 4; place++) {
        uint64_t sum = 0;
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++)
            sum ^= (uint64_t)(a & fourths << i) * (b & fourths << (place - i) % 4);
        product |= sum & UINT64_C(0x1111111111111111) << place;
    }
    return product;
}

static __attribute__((noinline)) rb_pair multiply_64(uint64_t a, uint64_t b) {
    const uint64_t low = multiply_32((uint32_t)a, (uint32_t)b);
    const uint64_t high = multiply_32((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    const uint64_t middle = multiply_32((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ high;
    return (rb_pair){low ^ middle << 32, high ^ middle >> 32};
}

static inline rb_pair multiply_low(rb_pair a, rb_pair b) {
    return multiply_64(a[0], b[0]);
}

static inline rb_pair multiply_high(rb_pair a, rb_pair b) {
    return multiply_64(a[1], b[1]);
}

#define LANES 2
#define UNROLLED
#include "rollo/kernels_arithmetic.h"
#include "rollo/kernels_elimination.h"

const rb_rollo_kernels rb_rollo_portable = {scale,    reduce,  transpose, scatter,
                                            convolve, echelon, project,   eliminate};
