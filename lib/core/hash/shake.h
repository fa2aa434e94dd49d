/* SHAKE256 (FIPS 202). A state may be copied; finishing wipes it. */
#ifndef RB_HASH_SHAKE_H
#define RB_HASH_SHAKE_H

#include "kernels/symmetric.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rb_shake {
    uint64_t state[25];
    size_t position;
    const rb_symmetric *symmetric;
} rb_shake;

void rb_shake_start(rb_shake *shake, const rb_symmetric *symmetric);
void rb_shake_add(rb_shake *shake, const uint8_t *data, size_t size);
void rb_shake_finish(uint8_t *out, size_t size, rb_shake *shake);

#ifdef __cplusplus
}
#endif
#endif
