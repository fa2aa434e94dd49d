/* What the token is and does, above the channel. */
#ifndef APP_COMMANDS_H
#define APP_COMMANDS_H

#include "protocol/messages.h"

/* Runs the self-tests and mounts the store. */
void commands_start(void);
/* OK if the token can open a channel. Tries again whatever failed for want of random bytes. */
RB_CHECKED rb_token_status commands_readiness(void);
rb_token_status commands_health(void);
void commands_describe(rb_info *info);
/* The chip's id in hex. */
const char *commands_serial(void);
/* `reply` starts zeroed, and `began` is board_cycles when the request arrived. */
RB_CHECKED rb_token_status commands_run(rb_reply *reply, const rb_request *request, uint64_t began);

#endif
