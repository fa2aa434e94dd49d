/* The encrypted channel. The caller does the public-key steps, with whatever library it has:
 *
 *   host:  makes one-time X25519 and RB_CHANNEL_KEM keys, and sends an rb_offer;
 *   token: makes a one-time X25519 key, encapsulates, signs the transcript, and sends an rb_answer;
 *   host:  checks that it knows the identity and that the signature of the transcript is good,
 *          and decapsulates;
 *   both:  call rb_channel_start with the two shared secrets.
 *
 * The owner of a channel ends it with rb_channel_close, which wipes the keys. A zeroed channel is closed. */
#ifndef RB_PROTOCOL_CHANNEL_H
#define RB_PROTOCOL_CHANNEL_H

#include "protocol/hmac.h"
#include "protocol/messages.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RB_CHANNEL_TAG "rainbow-token-channel-v1"

enum { RB_CHANNEL_OVERHEAD = RB_HMAC_SIZE, RB_TRANSCRIPT_SIZE = sizeof RB_CHANNEL_TAG + RB_HASH_SIZE };

typedef enum rb_channel_end { RB_HOST_END, RB_TOKEN_END } rb_channel_end;

typedef struct rb_channel_direction {
    uint8_t cipher_key[32];
    uint8_t mac_key[32];
    uint64_t count;
} rb_channel_direction;

typedef struct rb_channel {
    const rb_symmetric *symmetric; /* null while closed */
    rb_channel_direction sending;
    rb_channel_direction receiving;
} rb_channel;

/* The message that the identity key signs. It covers all of both messages but the signature. */
void rb_channel_transcript(uint8_t transcript[RB_TRANSCRIPT_SIZE], const rb_symmetric *symmetric,
                           const rb_offer *offer, const rb_answer *answer);

/* Fails if the X25519 secret is zero, which means that the peer's key had small order. */
RB_CHECKED bool rb_channel_start(rb_channel *channel, const rb_symmetric *symmetric, rb_channel_end end,
                                 const uint8_t transcript[RB_TRANSCRIPT_SIZE],
                                 const uint8_t x25519_secret[32], const uint8_t kem_secret[32]);
void rb_channel_close(rb_channel *channel);

static inline bool rb_channel_is_open(const rb_channel *channel) {
    return channel->symmetric != NULL;
}

/* Writes the payload of the frame numbered `sequence`, and returns its size: RB_CHANNEL_OVERHEAD more than
 * the message's, or 0 if the channel is closed or `out` too small. `out` may start where the message does. */
size_t rb_channel_seal(rb_buffer out, rb_channel *channel, uint32_t sequence, rb_bytes message);

/* Returns the message's size. A payload that is changed, repeated or out of order, empty or too large for
 * `out` gives 0 and closes the channel. `out` may start where the payload does. */
RB_CHECKED size_t rb_channel_unseal(rb_buffer out, rb_channel *channel, uint32_t sequence, rb_bytes payload);

#ifdef __cplusplus
}
#endif
#endif
