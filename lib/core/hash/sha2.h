/* SHA-256, SHA-384 and SHA-512 (FIPS 180-4). A state may be copied; finishing wipes it. */
#ifndef RB_HASH_SHA2_H
#define RB_HASH_SHA2_H

#include "kernels/symmetric.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each value is the digest's size in bytes. */
typedef enum rb_sha2_kind { RB_SHA256 = 32, RB_SHA384 = 48, RB_SHA512 = 64 } rb_sha2_kind;

typedef struct rb_sha2 {
    union {
        uint32_t narrow[8];
        uint64_t wide[8];
    } state;
    uint8_t block[128];
    uint64_t size;
    const rb_symmetric *symmetric;
    rb_sha2_kind kind;
} rb_sha2;

void rb_sha2_start(rb_sha2 *hash, const rb_symmetric *symmetric, rb_sha2_kind kind);
void rb_sha2_add(rb_sha2 *hash, const void *data, size_t size);
void rb_sha2_finish(uint8_t *digest, rb_sha2 *hash);
void rb_sha2_digest(uint8_t *digest, const rb_symmetric *symmetric, rb_sha2_kind kind, const void *data,
                    size_t size);

#ifdef __cplusplus
}
#endif
#endif
