/* Linked into a copy of the firmware, to show that the trace test sees each kind of leak. */
#include "curve25519/curve25519.h"

/* The test sets this in the running chip. */
volatile uint32_t planted_leak;
static volatile uint8_t table[256];

__typeof__(rb_ed25519_sign) __real_rb_ed25519_sign, __wrap_rb_ed25519_sign;

static void leak(uint32_t secret) {
    uint32_t low = 0, high = 0;
    switch (planted_leak) {
    case 1: __asm__ volatile("tst %0, #1\n beq 1f\n nop\n1:" : : "r"(secret) : "cc"); break;
    case 2: table[secret] = 1; break;
    case 3:
        __asm__ volatile("tst %1, #1\n it ne\n ldrbne %0, [%2]" : "+r"(low) : "r"(secret), "r"(table) : "cc");
        break;
    case 4:
        __asm__ volatile("tst %2, #1\n it ne\n vmovne %0, %1, s0, s1"
                         : "+r"(low), "+r"(high)
                         : "r"(secret)
                         : "cc");
        break;
    case 5: __asm__ volatile("udiv %0, %1, %2" : "=r"(low) : "r"(secret), "r"(7)); break;
    /* No leak: this takes a cycle either way. */
    default: __asm__ volatile("tst %1, #1\n it ne\n addne %0, #1" : "+r"(low) : "r"(secret) : "cc"); break;
    }
}

void __wrap_rb_ed25519_sign(uint8_t signature[RB_ED25519_SIGNATURE_SIZE], const rb_symmetric *symmetric,
                            const uint8_t seed[RB_ED25519_SEED_SIZE],
                            const uint8_t public_key[RB_ED25519_KEY_SIZE], rb_bytes message) {
    for (size_t i = 0; i < RB_ED25519_SEED_SIZE; i++) leak(seed[i]);
    __real_rb_ed25519_sign(signature, symmetric, seed, public_key, message);
}
