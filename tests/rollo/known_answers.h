#ifndef TESTS_ROLLO_KNOWN_ANSWERS_H
#define TESTS_ROLLO_KNOWN_ANSWERS_H

#include "rainbow/kem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs one seeded exchange, and then a spoilt one. Under valgrind, it marks the random bytes and so every
 * secret as undefined. */
bool rollo_gives_known_answer(const rb_backend *backend, const rb_kem *kem);

#ifdef __cplusplus
}
#endif
#endif
