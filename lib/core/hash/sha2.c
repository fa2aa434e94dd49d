#include "hash/sha2.h"

#include "base/bytes.h"

static const uint64_t sha384_start[8] = {0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17,
                                         0x152fecd8f70e5939, 0x67332667ffc00b31, 0x8eb44a8768581511,
                                         0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};
/* SHA-256 starts from the upper halves of these. */
static const uint64_t sha512_start[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                         0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                         0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

static size_t block_size(const rb_sha2 *hash) {
    return hash->kind == RB_SHA256 ? 64 : 128;
}

static void compress(rb_sha2 *hash, const uint8_t *data, size_t size) {
    if (hash->kind == RB_SHA256)
        hash->symmetric->sha256(hash->state.narrow, data, size / 64);
    else
        hash->symmetric->sha512(hash->state.wide, data, size / 128);
}

void rb_sha2_start(rb_sha2 *hash, const rb_symmetric *symmetric, rb_sha2_kind kind) {
    hash->symmetric = symmetric;
    hash->kind = kind;
    hash->size = 0;
    if (kind == RB_SHA256)
        for (size_t i = 0; i < 8; i++) hash->state.narrow[i] = (uint32_t)(sha512_start[i] >> 32);
    else
        memcpy(hash->state.wide, kind == RB_SHA384 ? sha384_start : sha512_start, sizeof hash->state.wide);
}

void rb_sha2_add(rb_sha2 *hash, const void *data, size_t size) {
    const uint8_t *next = data;
    const size_t block = block_size(hash);
    const size_t held = (size_t)hash->size & (block - 1);
    if (size == 0) return;
    hash->size += size;
    if (held > 0) {
        const size_t taken = rb_min(size, block - held);
        memcpy(hash->block + held, next, taken);
        if (held + taken < block) return;
        compress(hash, hash->block, block);
        next += taken;
        size -= taken;
    }
    const size_t whole = size & ~(block - 1);
    if (whole > 0) compress(hash, next, whole);
    memcpy(hash->block, next + whole, size - whole);
}

void rb_sha2_finish(uint8_t *digest, rb_sha2 *hash) {
    const size_t block = block_size(hash);
    size_t held = (size_t)hash->size & (block - 1);
    hash->block[held++] = 0x80;
    memset(hash->block + held, 0, block - held);
    if (held > block - block / 8) {
        compress(hash, hash->block, block);
        memset(hash->block, 0, block);
    }
    rb_store64_be(hash->block + block - 8, hash->size * 8);
    compress(hash, hash->block, block);
    if (hash->kind == RB_SHA256)
        for (size_t i = 0; i < 8; i++) rb_store32_be(digest + 4 * i, hash->state.narrow[i]);
    else
        for (size_t i = 0; i < (size_t)hash->kind / 8; i++)
            rb_store64_be(digest + 8 * i, hash->state.wide[i]);
    rb_wipe(hash, sizeof *hash);
}

void rb_sha2_digest(uint8_t *digest, const rb_symmetric *symmetric, rb_sha2_kind kind, const void *data,
                    size_t size) {
    rb_sha2 hash;
    rb_sha2_start(&hash, symmetric, kind);
    rb_sha2_add(&hash, data, size);
    rb_sha2_finish(digest, &hash);
}
