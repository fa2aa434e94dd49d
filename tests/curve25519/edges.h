/* Seeded inputs for the native and the emulated tests. */
#ifndef TESTS_CURVE25519_EDGES_H
#define TESTS_CURVE25519_EDGES_H

#include <stdint.h>

static inline uint32_t next_random(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

/* A number on which carries run far: it lies near a multiple of 2^255, or its words are mostly extreme. */
static inline void next_edge(uint32_t words[8], uint32_t *state) {
    static const uint32_t extremes[] = {0, 0, 0xffffffff, 0xffffffff, 1, 0x7fffffff, 0x80000000, 0xfffffffe};
    const uint32_t shape = next_random(state) % 4;
    for (int i = 0; i < 8; i++) {
        const uint32_t random = next_random(state);
        words[i] = shape == 0 ? 0 : shape == 1 ? 0xffffffff : random % 4 ? extremes[random >> 29] : random;
    }
    if (shape >= 2) return;
    words[0] ^= next_random(state) % 64;
    words[7] ^= next_random(state) & 0x80000000;
}

#endif
