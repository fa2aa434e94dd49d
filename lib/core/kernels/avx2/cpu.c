#include "kernels/avx2/x86.h"

#include <cpuid.h>

enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

rb_x86_features rb_x86_ask_cpu(void) {
    rb_x86_features features = {0};
    uint32_t eax, ebx, edx;
    __cpuid(1, eax, ebx, features.leaf1_ecx, edx);
    if (!(features.leaf1_ecx & bit_OSXSAVE) || __get_cpuid_max(0, NULL) < 7) return features;
    __cpuid_count(7, 0, eax, features.leaf7_ebx, features.leaf7_ecx, edx);
    __asm__("xgetbv" : "=a"(features.xcr0), "=d"(edx) : "c"(0));
    return features;
}

static bool has(uint32_t word, uint32_t bits) {
    return (word & bits) == bits;
}

rb_x86_level rb_x86_level_of(rb_x86_features features) {
    if (!has(features.leaf1_ecx, bit_OSXSAVE | bit_AVX | bit_AES | bit_PCLMUL | bit_POPCNT) ||
        !has(features.leaf7_ebx, bit_AVX2 | bit_BMI | bit_BMI2) || !has(features.xcr0, SAVES_YMM))
        return RB_X86_BASELINE;
    if (!has(features.leaf7_ebx, bit_SHA)) return RB_X86_AVX2;
    if (!has(features.leaf7_ecx, bit_VAES)) return RB_X86_SHA;
    if (!has(features.leaf7_ecx, bit_GFNI)) return RB_X86_VAES;
    if (!has(features.leaf7_ebx, bit_AVX512F | bit_AVX512BW | (uint32_t)bit_AVX512VL) ||
        !has(features.xcr0, SAVES_ZMM))
        return RB_X86_GFNI;
    return RB_X86_AVX512;
}
