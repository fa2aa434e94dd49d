/* The kernels on NEON and PMULL. */
#include "rollo/kernels.h"

#if defined(__aarch64__)
#include <arm_neon.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("aes"))), apply_to = function)
#else
#pragma GCC target("+crypto")
#endif

static inline rb_pair multiply_low(rb_pair a, rb_pair b) {
    return (rb_pair)vreinterpretq_u64_p128(vmull_p64((poly64_t)a[0], (poly64_t)b[0]));
}

static inline rb_pair multiply_high(rb_pair a, rb_pair b) {
    return (rb_pair)vreinterpretq_u64_p128(vmull_high_p64((poly64x2_t)a, (poly64x2_t)b));
}

#define LANES 2
#define UNROLLED _Pragma("GCC unroll 8")
#include "rollo/kernels_arithmetic.h"
#include "rollo/kernels_elimination.h"

const rb_rollo_kernels rb_rollo_neon = {scale,    reduce,  transpose, scatter,
                                        convolve, echelon, project,   eliminate};

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
