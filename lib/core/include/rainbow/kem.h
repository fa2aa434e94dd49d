/* ROLLO+ key encapsulation (Chou and Liou, "A Constant-time AVX2 Implementation of a Variant of ROLLO").
 *
 * ROLLO+ is experimental, and secure against passive attackers only:
 *   - use a key pair for one exchange, then wipe it;
 *   - use it beside an established exchange such as X25519;
 *   - hash the public key and the ciphertext into your keys, since the shared secret binds neither.
 * An honest ciphertext is rejected now and then, at worst once in 90 million: start again with a new key
 * pair.
 *
 * No branch or address depends on a secret, except on whether a random draw must be repeated and on whether a
 * ciphertext is rejected. Every key, ciphertext and shared secret must have exactly its set's size, and
 * a key or ciphertext with a spare bit set is RB_MALFORMED. */
#ifndef RAINBOW_KEM_H
#define RAINBOW_KEM_H

#include "rainbow/core.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { RB_KEM_SHARED_SIZE = 32 };

typedef struct rb_kem rb_kem;

/* Null past the last set. An index may change between versions; store names. */
const rb_kem *rb_kem_at(size_t index);
/* The set of exactly this name, such as "rollo-plus-I-192", or null. */
const rb_kem *rb_kem_find(const char *name, size_t name_size);
const char *rb_kem_name(const rb_kem *kem);

size_t rb_kem_public_key_size(const rb_kem *kem);
size_t rb_kem_secret_key_size(const rb_kem *kem);
size_t rb_kem_ciphertext_size(const rb_kem *kem);

typedef enum rb_kem_operation {
    RB_KEM_KEYGEN = 0,
    RB_KEM_ENCAPSULATE = 1,
    RB_KEM_DECAPSULATE = 2,
} rb_kem_operation;

/* Working memory that is enough for an operation. */
size_t rb_kem_work_size(const rb_backend *backend, const rb_kem *kem, rb_kem_operation operation);

/* These two draw from the context's random source. */
RB_CHECKED rb_status rb_kem_keygen(const rb_context *context, const rb_kem *kem, rb_buffer public_key,
                                   rb_buffer secret_key);
RB_CHECKED rb_status rb_kem_encapsulate(const rb_context *context, const rb_kem *kem, rb_buffer ciphertext,
                                        rb_buffer shared, rb_bytes public_key);

/* RB_REJECTED, with `shared` zeroed, for a ciphertext that does not decode. */
RB_CHECKED rb_status rb_kem_decapsulate(const rb_context *context, const rb_kem *kem, rb_buffer shared,
                                        rb_bytes secret_key, rb_bytes ciphertext);

#ifdef __cplusplus
}
#endif
#endif
