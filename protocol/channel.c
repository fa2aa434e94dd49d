#include "protocol/channel.h"

#include "base/bytes.h"
#include "base/ct.h"
#include "protocol/cipher.h"

void rb_channel_transcript(uint8_t transcript[RB_TRANSCRIPT_SIZE], const rb_symmetric *symmetric,
                           const rb_offer *offer, const rb_answer *answer) {
    rb_sha2 hash;
    rb_sha2_start(&hash, symmetric, RB_SHA256);
    rb_sha2_add(&hash, offer->x25519, sizeof offer->x25519);
    rb_sha2_add(&hash, offer->kem_public_key, sizeof offer->kem_public_key);
    rb_sha2_add(&hash, answer->identity, sizeof answer->identity);
    rb_sha2_add(&hash, answer->x25519, sizeof answer->x25519);
    rb_sha2_add(&hash, answer->kem_ciphertext, sizeof answer->kem_ciphertext);
    memcpy(transcript, RB_CHANNEL_TAG, sizeof RB_CHANNEL_TAG);
    rb_sha2_finish(transcript + sizeof RB_CHANNEL_TAG, &hash);
}

bool rb_channel_start(rb_channel *channel, const rb_symmetric *symmetric, rb_channel_end end,
                      const uint8_t transcript[RB_TRANSCRIPT_SIZE], const uint8_t x25519_secret[32],
                      const uint8_t kem_secret[32]) {
    static const uint8_t zero[32] = {0};
    rb_channel_close(channel);
    if (rb_equal(x25519_secret, zero, sizeof zero)) return false;

    uint8_t root[RB_HMAC_SIZE];
    rb_hmac extract;
    rb_hmac_start(&extract, symmetric, transcript + sizeof RB_CHANNEL_TAG);
    rb_hmac_add(&extract, x25519_secret, 32);
    rb_hmac_add(&extract, kem_secret, 32);
    rb_hmac_finish(root, &extract);

    rb_channel_direction *requests = end == RB_HOST_END ? &channel->sending : &channel->receiving;
    rb_channel_direction *replies = end == RB_HOST_END ? &channel->receiving : &channel->sending;
    rb_derive_key(requests->cipher_key, symmetric, root, "request cipher");
    rb_derive_key(requests->mac_key, symmetric, root, "request mac");
    rb_derive_key(replies->cipher_key, symmetric, root, "reply cipher");
    rb_derive_key(replies->mac_key, symmetric, root, "reply mac");
    rb_wipe(root, sizeof root);
    channel->symmetric = symmetric;
    return true;
}

void rb_channel_close(rb_channel *channel) {
    rb_wipe(channel, sizeof *channel);
}

static void apply_cipher(uint8_t *data, size_t size, const rb_symmetric *symmetric,
                         const rb_channel_direction *direction) {
    uint8_t counter[RB_AES_BLOCK] = {0};
    rb_store64_be(counter, direction->count);
    rb_ctr_crypt(data, size, symmetric, direction->cipher_key, counter);
}

static void authenticate(uint8_t tag[RB_HMAC_SIZE], const rb_symmetric *symmetric,
                         const rb_channel_direction *direction, uint32_t sequence, rb_bytes ciphertext) {
    uint8_t numbers[12];
    rb_store64_be(numbers, direction->count);
    rb_store32_be(numbers + 8, sequence);
    rb_hmac mac;
    rb_hmac_start(&mac, symmetric, direction->mac_key);
    rb_hmac_add(&mac, numbers, sizeof numbers);
    rb_hmac_add(&mac, ciphertext.data, ciphertext.size);
    rb_hmac_finish(tag, &mac);
}

size_t rb_channel_seal(rb_buffer out, rb_channel *channel, uint32_t sequence, rb_bytes message) {
    const size_t size = message.size;
    if (!rb_channel_is_open(channel) || size == 0 || out.size < size + RB_CHANNEL_OVERHEAD) return 0;
    memmove(out.data, message.data, size);
    apply_cipher(out.data, size, channel->symmetric, &channel->sending);
    authenticate(out.data + size, channel->symmetric, &channel->sending, sequence,
                 (rb_bytes){out.data, size});
    channel->sending.count++;
    return size + RB_CHANNEL_OVERHEAD;
}

static bool is_authentic(const rb_channel *channel, uint32_t sequence, rb_bytes ciphertext) {
    uint8_t tag[RB_HMAC_SIZE];
    authenticate(tag, channel->symmetric, &channel->receiving, sequence, ciphertext);
    return rb_equal(tag, ciphertext.data + ciphertext.size, sizeof tag);
}

size_t rb_channel_unseal(rb_buffer out, rb_channel *channel, uint32_t sequence, rb_bytes payload) {
    const size_t size = payload.size - RB_CHANNEL_OVERHEAD;
    if (!rb_channel_is_open(channel) || payload.size <= RB_CHANNEL_OVERHEAD || out.size < size ||
        !is_authentic(channel, sequence, (rb_bytes){payload.data, size})) {
        rb_channel_close(channel);
        return 0;
    }
    memmove(out.data, payload.data, size);
    apply_cipher(out.data, size, channel->symmetric, &channel->receiving);
    channel->receiving.count++;
    return size;
}
