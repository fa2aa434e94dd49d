/* The token: one loop that answers frames, and the channel that its requests arrive in. */
#ifndef APP_TOKEN_H
#define APP_TOKEN_H

#include "rainbow/core.h"

/* The board must have been started. */
void token_start(const rb_backend *backend);
/* Polls the board and answers what has arrived. False if it is time to sleep. */
bool token_step(void);

#endif
