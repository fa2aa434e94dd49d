/* Curve arithmetic leaves secrets in many small frames, and in registers that its callees push. Wiping each
 * would cost as much as the arithmetic. So an entry point does its work in an RB_OWN_FRAME function, and then
 * wipes the stack that this used. */
#ifndef RB_CURVE25519_STACK_H
#define RB_CURVE25519_STACK_H

#include "rainbow/core.h"

#define RB_OWN_FRAME __attribute__((noinline))

/* Calls nothing, since a callee might push a scratch register that still holds a secret. */
static RB_OWN_FRAME void rb_wipe_curve_stack(void) {
    enum { WORDS = sizeof(void *) == 4 ? 448 : 288 };
    uintptr_t used[WORDS];
    volatile uintptr_t *const words = used;
#pragma GCC unroll 8
    for (size_t i = 0; i < WORDS; i++) words[i] = 0;
}

#endif
