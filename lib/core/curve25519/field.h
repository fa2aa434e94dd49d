/* Arithmetic modulo p = 2^255 - 19, all in constant time. An output may be one of the inputs. */
#ifndef RB_CURVE25519_FIELD_H
#define RB_CURVE25519_FIELD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { RB_FE_WORDS = 8, RB_FE_BYTES = 32 };

/* Any 256-bit number, low word first, stands for its residue. So no operation has a bound to keep. */
typedef struct rb_fe {
    uint32_t word[RB_FE_WORDS];
} rb_fe;

/* The four kernels exist twice. scale_add gives a * factor + b, for a factor below 2^26. */
void rb_fe_portable_multiply(rb_fe *out, const rb_fe *a, const rb_fe *b);
void rb_fe_portable_square(rb_fe *out, const rb_fe *a);
void rb_fe_portable_scale_add(rb_fe *out, const rb_fe *a, uint32_t factor, const rb_fe *b);
void rb_fe_portable_subtract(rb_fe *out, const rb_fe *a, const rb_fe *b);

#if defined(__ARM_ARCH_7EM__)
void rb_fe_m4_multiply(rb_fe *out, const rb_fe *a, const rb_fe *b);
void rb_fe_m4_square(rb_fe *out, const rb_fe *a);
void rb_fe_m4_scale_add(rb_fe *out, const rb_fe *a, uint32_t factor, const rb_fe *b);
void rb_fe_m4_subtract(rb_fe *out, const rb_fe *a, const rb_fe *b);
#define RB_FE_KERNEL(name) rb_fe_m4_##name
#else
#define RB_FE_KERNEL(name) rb_fe_portable_##name
#endif

#define rb_fe_multiply RB_FE_KERNEL(multiply)
#define rb_fe_square RB_FE_KERNEL(square)
#define rb_fe_scale_add RB_FE_KERNEL(scale_add)
#define rb_fe_subtract RB_FE_KERNEL(subtract)

static inline void rb_fe_add(rb_fe *out, const rb_fe *a, const rb_fe *b) {
    rb_fe_scale_add(out, a, 1, b);
}

extern const rb_fe rb_fe_zero, rb_fe_one;

/* Exchanges the two if `mask` is all ones. */
void rb_fe_swap(rb_fe *a, rb_fe *b, uint32_t mask);
/* The inverse of 0 is 0. */
void rb_fe_invert(rb_fe *out, const rb_fe *a);
/* a^((p - 5) / 8), the heart of a square root. */
void rb_fe_root_power(rb_fe *out, const rb_fe *a);

/* Ignores bit 255. */
void rb_fe_decode(rb_fe *out, const uint8_t bytes[RB_FE_BYTES]);
/* Writes the least residue. */
void rb_fe_encode(uint8_t bytes[RB_FE_BYTES], const rb_fe *a);
uint32_t rb_fe_parity(const rb_fe *a);
/* Reveals its answer. */
bool rb_fe_equal(const rb_fe *a, const rb_fe *b);

#ifdef __cplusplus
}
#endif
#endif
