#include "hash/shake.h"

enum { RATE = 136 };

void rb_shake_start(rb_shake *shake, const rb_symmetric *symmetric) {
    *shake = (rb_shake){.symmetric = symmetric};
}

void rb_shake_add(rb_shake *shake, const uint8_t *data, size_t size) {
    while (size > 0) {
        const size_t taken = rb_min(size, RATE - shake->position);
        rb_xor((uint8_t *)shake->state + shake->position, data, taken);
        data += taken;
        size -= taken;
        shake->position += taken;
        if (shake->position == RATE) {
            shake->symmetric->keccak(shake->state);
            shake->position = 0;
        }
    }
}

void rb_shake_finish(uint8_t *out, size_t size, rb_shake *shake) {
    uint8_t *bytes = (uint8_t *)shake->state;
    bytes[shake->position] ^= 0x1f;
    bytes[RATE - 1] ^= 0x80;
    for (size_t at = 0; at < size; at += RATE) {
        shake->symmetric->keccak(shake->state);
        memcpy(out + at, bytes, rb_min(RATE, size - at));
    }
    rb_wipe(shake, sizeof *shake);
}
