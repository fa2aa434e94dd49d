#include "m4/device/record.h"

void record_start(record *self) {
    uint8_t seed[RB_DRBG_SEED];
    for (size_t i = 0; i < sizeof seed; i++) seed[i] = (uint8_t)i;
    self->queued = (rb_buffer){0};
    rb_drbg_start(&self->generator, seed);
    record_random(self, seed, sizeof seed);
    record_random(self, self->message, sizeof self->message);
    rb_drbg_start(&self->generator, seed);
}

bool record_random(void *self, uint8_t *out, size_t size) {
    record *it = self;
    const rb_buffer queued = it->queued;
    it->queued = (rb_buffer){0};
    if (queued.size == 0) rb_drbg_draw(out, size, &it->generator, &rb_portable_aes);
    if (queued.size == size) memcpy(out, queued.data, size);
    return queued.size == 0 || queued.size == size;
}

rb_bytes record_seeds(record *self, uint8_t seeds[RB_MAX_SEEDS_SIZE], const rb_scheme *scheme) {
    for (size_t at = 0; at < rb_seeds_size(scheme); at += 32) record_random(self, seeds + at, 32);
    return (rb_bytes){seeds, rb_seeds_size(scheme)};
}
