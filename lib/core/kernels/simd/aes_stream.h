/* AES in counter mode, at any vector width. The including file defines:
 *   blocks, BLOCKS    a vector of 64-bit words, and how many AES blocks it holds
 *   blocks_of         repeats 16 bytes in every block
 *   blocks_reversed   reverses the bytes of each block
 *   blocks_carried    moves each block's low word to its high word, and leaves zero
 *   aes_first, aes_round, aes_last   the cipher's steps, each with one round key */
#ifndef RB_KERNELS_SIMD_AES_STREAM_H
#define RB_KERNELS_SIMD_AES_STREAM_H

/* Enough independent vectors to hide the latency of a round. */
enum { IN_FLIGHT = 8, BATCH = IN_FLIGHT * BLOCKS };

/* Each block of `start` is the little-endian counter, and of `offsets` how far to count on from it. */
INLINE void encrypt_batch(uint8_t *out, const rb_aes_key *key, blocks start, blocks offsets, size_t vectors,
                          bool carries) {
    const uint8_t *round_key = (const uint8_t *)key->words;
    const uint8_t *const last_key = round_key + key->rounds * RB_AES_BLOCK;
    const blocks step = blocks_of((const uint8_t *)(const uint64_t[2]){BLOCKS, 0});
    blocks state[IN_FLIGHT];
    UNROLLED for (size_t v = 0; v < vectors; v++, offsets += step) {
        blocks counters = start + offsets;
        /* An offset is below 2^63, so the low word wrapped exactly if it lost its top bit. */
        if (carries) counters += blocks_carried((start & ~counters) >> 63);
        state[v] = aes_first(blocks_reversed(counters), blocks_of(round_key));
    }
    for (round_key += RB_AES_BLOCK; round_key < last_key; round_key += RB_AES_BLOCK) {
        const blocks keys = blocks_of(round_key);
        UNROLLED for (size_t v = 0; v < vectors; v++) state[v] = aes_round(state[v], keys);
    }
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        const blocks done = aes_last(state[v], blocks_of(last_key));
        memcpy(out + v * sizeof done, &done, sizeof done);
    }
}

INLINE void encrypt_counters(uint8_t *out, size_t count, const rb_aes_key *key, const uint8_t *counter,
                             bool carries) {
    static const uint64_t first_offsets[8] = {0, 0, 1, 0, 2, 0, 3, 0};
    const blocks start = blocks_reversed(blocks_of(counter));
    const blocks step = blocks_of((const uint8_t *)(const uint64_t[2]){BATCH, 0});
    blocks offsets;
    memcpy(&offsets, first_offsets, sizeof offsets);
    for (; count >= BATCH; count -= BATCH, out += BATCH * RB_AES_BLOCK, offsets += step)
        encrypt_batch(out, key, start, offsets, IN_FLIGHT, carries);
    if (count == 0) return;
    uint8_t rest[BATCH * RB_AES_BLOCK];
    /* The generator ends every draw with three or four blocks. */
    const size_t made = count <= 4 ? 4 : BATCH;
    if (count <= 4)
        encrypt_batch(rest, key, start, offsets, 4 / BLOCKS, carries);
    else
        encrypt_batch(rest, key, start, offsets, IN_FLIGHT, carries);
    memcpy(out, rest, count * RB_AES_BLOCK);
    rb_wipe(rest, made * RB_AES_BLOCK);
}

static void stream(uint8_t *out, size_t count, const rb_aes_key *key, const uint8_t counter[RB_AES_BLOCK]) {
    encrypt_counters(out, count, key, counter, true);
}

static void public_stream(uint8_t *out, size_t count, const rb_aes_key *key,
                          const uint8_t counter[RB_AES_BLOCK]) {
    if (rb_load64_be(counter + 8) > UINT64_MAX - count)
        stream(out, count, key, counter);
    else
        encrypt_counters(out, count, key, counter, false);
}

#endif
