/* AES-256-CTR, for the channel and for sealing. */
#ifndef RB_PROTOCOL_CIPHER_H
#define RB_PROTOCOL_CIPHER_H

#include "kernels/symmetric.h"

/* Encrypts or decrypts in place. */
void rb_ctr_crypt(uint8_t *data, size_t size, const rb_symmetric *symmetric, const uint8_t key[32],
                  const uint8_t counter[RB_AES_BLOCK]);

#endif
