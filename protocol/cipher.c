#include "protocol/cipher.h"

#include "base/bytes.h"
#include "hash/ctr.h"

void rb_ctr_crypt(uint8_t *data, size_t size, const rb_symmetric *symmetric, const uint8_t key[32],
                  const uint8_t counter[RB_AES_BLOCK]) {
    rb_keystream stream;
    uint8_t pad[256];
    rb_keystream_start(&stream, symmetric->aes, key, 32, counter);
    for (size_t at = 0; at < size; at += sizeof pad) {
        const size_t part = rb_min(sizeof pad, size - at);
        rb_keystream_read(pad, part, &stream);
        rb_xor(data + at, pad, part);
    }
    rb_wipe(&stream, sizeof stream);
    rb_wipe(pad, sizeof pad);
}
