/* The token's own Ed25519 key. It must work before any PIN is known, so it is not sealed. */
#ifndef APP_IDENTITY_H
#define APP_IDENTITY_H

#include "protocol/messages.h"

/* Mounts the store. */
void identity_start(void);
/* Makes the identity if the token has none yet, and says whether it now has one. */
RB_CHECKED rb_token_status identity_ensure(void);
/* Zero while there is none. */
const uint8_t *identity_key(void);
RB_CHECKED rb_token_status identity_sign(uint8_t signature[RB_CURVE_SIGNATURE_SIZE], rb_bytes message);
/* Makes a blank token with a new identity. */
RB_CHECKED rb_token_status identity_renew(void);

#endif
