/* SHA-2's round constants: the fractional parts of the cube roots of the first primes. */
#ifndef RB_KERNELS_SHA2_CONSTANTS_H
#define RB_KERNELS_SHA2_CONSTANTS_H

#include <stdint.h>

extern const uint32_t rb_sha256_constants[64];
extern const uint64_t rb_sha512_constants[80];

#endif
