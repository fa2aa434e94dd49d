/* The x86 instructions that each back end may use. The tests replace this file to emulate some of them. */
#ifndef RB_KERNELS_AVX2_INTRINSICS_H
#define RB_KERNELS_AVX2_INTRINSICS_H

#include <immintrin.h>

#if !defined(__clang__) && __GNUC__ < 10
#error "GCC before 10 miscompiles GFNI"
#endif

#define FOR_AVX2 "avx2,bmi,bmi2,popcnt,aes"
#define FOR_VAES "avx2,bmi,bmi2,popcnt,aes,vaes"
#define FOR_GFNI "avx2,bmi,bmi2,popcnt,gfni"
#define FOR_AVX512 "avx2,bmi,bmi2,popcnt,aes,vaes,gfni,avx512f,avx512bw,avx512vl"

#define IN_ZMM_REGISTER(value) __asm__("" : "+v"(value))

#endif
