/* A public key structure, read once and in order. Each byte that is used is the very byte that goes into the
 * fingerprint, so storage that answers differently the second time gains nothing. */
#ifndef RB_VERIFIER_KEY_STREAM_H
#define RB_VERIFIER_KEY_STREAM_H

#include "envelope/envelope.h"
#include "rainbow/verifier.h"

typedef struct rb_key_stream {
    const rb_region *region;
    size_t offset;
    rb_sha2 hash;
    const rb_scheme *scheme;
    bool hybrid;
    /* Set by rb_key_stream_finish. */
    uint8_t ed25519[RB_HYBRID_KEY_SIZE];
    uint8_t fingerprint[RB_FINGERPRINT_SIZE];
} rb_key_stream;

/* False if the read fails or passes the region's end. */
RB_CHECKED bool rb_region_read(uint8_t *out, size_t size, const rb_region *region, size_t offset);

/* Reads up to the scheme's own key, and checks the region's size. RB_IMAGE_ACCEPTED means no objection. */
RB_CHECKED rb_verdict rb_key_stream_start(rb_key_stream *stream, const rb_region *region);
/* An rb_reader's function, for the scheme's own key. */
RB_CHECKED bool rb_key_stream_read(void *stream, uint8_t *out, size_t size);
/* Reads all that is left, through `buffer`. */
RB_CHECKED rb_verdict rb_key_stream_finish(rb_key_stream *stream, rb_buffer buffer);

#endif
