/* The kernels on AVX2 and PCLMULQDQ. */
#include "rollo/kernels.h"

#if defined(__x86_64__)
#include <string.h>
#include <wmmintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,pclmul,bmi,bmi2"))), apply_to = function)
#else
#pragma GCC target("avx2,pclmul,bmi,bmi2")
#endif

static inline rb_pair multiply_low(rb_pair a, rb_pair b) {
    return (rb_pair)_mm_clmulepi64_si128((__m128i)a, (__m128i)b, 0x00);
}

static inline rb_pair multiply_high(rb_pair a, rb_pair b) {
    return (rb_pair)_mm_clmulepi64_si128((__m128i)a, (__m128i)b, 0x11);
}

#define LANES 4
#define UNROLLED _Pragma("GCC unroll 8")
#include "rollo/kernels_arithmetic.h"
#include "rollo/kernels_elimination.h"

const rb_rollo_kernels rb_rollo_avx2 = {scale,    reduce,  transpose, scatter,
                                        convolve, echelon, project,   eliminate};

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
