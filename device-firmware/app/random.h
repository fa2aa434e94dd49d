/* Secret random bytes. Every draw takes fresh noise, so a failing source stops the token at once, and mixes
 * it into a pool, so one weak draw does no harm. */
#ifndef APP_RANDOM_H
#define APP_RANDOM_H

#include "rainbow/core.h"

void random_start(void);
RB_CHECKED bool random_fill(uint8_t *out, size_t size);
/* Whether the latest draw worked. */
bool random_healthy(void);

#endif
