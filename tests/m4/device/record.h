/* Record 0 of NIST's known-answer procedure: a message, and the generator that keys and signatures draw on.
 */
#ifndef TESTS_M4_DEVICE_RECORD_H
#define TESTS_M4_DEVICE_RECORD_H

#include "hash/ctr.h"
#include "rainbow/sign.h"

typedef struct record {
    rb_drbg generator;
    uint8_t message[33];
    rb_buffer queued; /* if it is not empty, the answer to the next draw */
} record;

void record_start(record *self);
/* For an rb_context whose user is the record. */
bool record_random(void *self, uint8_t *out, size_t size);
/* Draws what key generation would. */
rb_bytes record_seeds(record *self, uint8_t seeds[RB_MAX_SEEDS_SIZE], const rb_scheme *scheme);

#endif
