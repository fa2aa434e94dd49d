/* The portable hashes once more, with the rotations and and-not of BMI, which leave their operands alone. */
#include "kernels/avx2/intrinsics.h"
#include "kernels/avx2/x86.h"
#include "kernels/sha2_constants.h"
#include "kernels/simd/simd.h"

#define rb_portable_sha256 rb_bmi_sha256
#define rb_portable_sha512 rb_bmi_sha512
#define rb_portable_keccak rb_bmi_keccak

TARGET_BEGIN("bmi,bmi2")
#include "kernels/portable/keccak.c" /* NOLINT(bugprone-suspicious-include) */
#include "kernels/portable/sha2.c"   /* NOLINT(bugprone-suspicious-include) */
TARGET_END
