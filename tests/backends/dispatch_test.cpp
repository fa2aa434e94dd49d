// Which level each CPU and operating system gets. The bit numbers are from Intel's manual, not from
// <cpuid.h>.
#include "kernels/avx2/x86.h"

#include <gtest/gtest.h>

namespace {

struct Need {
    const char *name;
    uint32_t rb_x86_features::*word;
    unsigned bit;
    rb_x86_level without;
};

constexpr auto leaf1 = &rb_x86_features::leaf1_ecx, leaf7_b = &rb_x86_features::leaf7_ebx,
               leaf7_c = &rb_x86_features::leaf7_ecx, saved = &rb_x86_features::xcr0;

constexpr Need needs[] = {
    {"PCLMULQDQ", leaf1, 1, RB_X86_BASELINE},  {"POPCNT", leaf1, 23, RB_X86_BASELINE},
    {"AES-NI", leaf1, 25, RB_X86_BASELINE},    {"OSXSAVE", leaf1, 27, RB_X86_BASELINE},
    {"AVX", leaf1, 28, RB_X86_BASELINE},       {"BMI1", leaf7_b, 3, RB_X86_BASELINE},
    {"AVX2", leaf7_b, 5, RB_X86_BASELINE},     {"BMI2", leaf7_b, 8, RB_X86_BASELINE},
    {"XMM state", saved, 1, RB_X86_BASELINE},  {"YMM state", saved, 2, RB_X86_BASELINE},
    {"SHA", leaf7_b, 29, RB_X86_AVX2},         {"VAES", leaf7_c, 9, RB_X86_SHA},
    {"GFNI", leaf7_c, 8, RB_X86_VAES},         {"AVX512F", leaf7_b, 16, RB_X86_GFNI},
    {"AVX512BW", leaf7_b, 30, RB_X86_GFNI},    {"AVX512VL", leaf7_b, 31, RB_X86_GFNI},
    {"opmask state", saved, 5, RB_X86_GFNI},   {"upper ZMM state", saved, 6, RB_X86_GFNI},
    {"ZMM16-31 state", saved, 7, RB_X86_GFNI},
};

TEST(Dispatch, ALevelNeedsNothingElse) {
    rb_x86_features features{};
    for (const Need &need : needs) features.*need.word |= 1U << need.bit;
    EXPECT_EQ(rb_x86_level_of(features), RB_X86_AVX512);
}

TEST(Dispatch, EachMissingFeatureLowersTheLevel) {
    for (const Need &need : needs) {
        rb_x86_features features{UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
        features.*need.word ^= 1U << need.bit;
        EXPECT_EQ(rb_x86_level_of(features), need.without) << need.name;
    }
}

TEST(Dispatch, AgreesWithTheCompilersOwnProbe) {
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("aes") &&
                      __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("bmi2");
    EXPECT_EQ(rb_backend_find("avx2") != nullptr, avx2);
    EXPECT_TRUE(rb_backend_find("gfni") == nullptr || __builtin_cpu_supports("gfni"));
    EXPECT_TRUE(rb_backend_find("avx512") == nullptr || __builtin_cpu_supports("avx512bw"));
    EXPECT_EQ(rb_backend_find("portable"), &rb_backend_portable);
    EXPECT_EQ(rb_backend_find("neon"), nullptr);
}

} // namespace
