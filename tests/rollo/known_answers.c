#include "known_answers.h"

#include "base/bytes.h"
#include "base/ct.h"
#include "hash/sha2.h"

/* The SHA-256 of the public key, the secret key, the ciphertext and the two sides' shared secrets. */
static const struct {
    const char *name, *digest;
} answers[] = {
    {"rollo-plus-I-128", "b7ecfa185b9ec6d93bfaa1791c47d082b319419f0163d64d4a2b4a91bb169c18"},
    {"rollo-plus-I-192", "4b8e89567b4b47b7a016036661d072e07b7c7749de433e018f4f98fd8a6b722d"},
    {"rollo-plus-I-256", "7a7ee5062a06a8f5bba37bf322cfb32d2a6c908857818c2f6e465f12f31c078e"},
    {"rollo-plus-II-128", "47db57aa0fbed8c09a5f1894dda49313f78ddd01eab07c3001f395f7dea3d814"},
    {"rollo-plus-II-192", "83ec18216fcb8e19dcff59871e54576ec3f67d4edac7b084e23cd4570974b92f"},
    {"rollo-plus-II-256", "183fdd6a40c08de0523e0f403509ab05aee92fffbdfafa1db9836730979aa720"},
};

typedef struct generator {
    const char *name;
    uint8_t counter;
} generator;

/* Each draw starts a new block. A block is the SHA-256 of the set's name and a counter byte. */
static bool draw(void *user, uint8_t *out, size_t size) {
    generator *from = user;
    for (size_t at = 0; at < size; at += RB_SHA256, from->counter++) {
        uint8_t block[RB_SHA256];
        rb_sha2 hash;
        rb_sha2_start(&hash, &rb_portable_symmetric, RB_SHA256);
        rb_sha2_add(&hash, from->name, strlen(from->name));
        rb_sha2_add(&hash, &from->counter, 1);
        rb_sha2_finish(block, &hash);
        memcpy(out + at, block, rb_min(size - at, sizeof block));
    }
#ifdef RB_CHECK_CONSTANT_TIME
    (void)VALGRIND_MAKE_MEM_UNDEFINED(out, size);
#endif
    return true;
}

static bool is_known(const char *name, const uint8_t digest[RB_SHA256]) {
    char hex[2 * RB_SHA256 + 1] = {0};
    for (size_t i = 0; i < 2 * RB_SHA256; i++)
        hex[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (strcmp(answers[i].name, name) == 0) return strcmp(answers[i].digest, hex) == 0;
    return false;
}

/* Under valgrind, a secret that came out defined would mean that the check had seen nothing. */
static bool stayed_secret(const uint8_t *secret) {
#ifdef RB_CHECK_CONSTANT_TIME
    uint8_t undefined = 0;
    if (VALGRIND_GET_VBITS(secret, &undefined, 1) == 1) return undefined != 0;
#endif
    (void)secret;
    return true;
}

bool rollo_gives_known_answer(const rb_backend *backend, const rb_kem *kem) {
    static uint8_t work[72 * 1024], transcript[6 * 1024];
    generator source = {rb_kem_name(kem), 0};
    const rb_context context = {
        .backend = backend, .work = {work, sizeof work}, .random = draw, .user = &source};
    const rb_buffer public_key = {transcript, rb_kem_public_key_size(kem)};
    const rb_buffer secret_key = {public_key.data + public_key.size, rb_kem_secret_key_size(kem)};
    const rb_buffer ciphertext = {secret_key.data + secret_key.size, rb_kem_ciphertext_size(kem)};
    const rb_buffer sent = {ciphertext.data + ciphertext.size, RB_KEM_SHARED_SIZE};
    const rb_buffer received = {sent.data + sent.size, RB_KEM_SHARED_SIZE};
    if (rb_kem_keygen(&context, kem, public_key, secret_key) != RB_OK ||
        rb_kem_encapsulate(&context, kem, ciphertext, sent, (rb_bytes){public_key.data, public_key.size}) !=
            RB_OK ||
        rb_kem_decapsulate(&context, kem, received, (rb_bytes){secret_key.data, secret_key.size},
                           (rb_bytes){ciphertext.data, ciphertext.size}) != RB_OK)
        return false;

    uint8_t digest[RB_SHA256];
    rb_sha2_digest(digest, &rb_portable_symmetric, RB_SHA256, transcript,
                   (size_t)(received.data + received.size - transcript));
    RB_DECLASSIFY(digest, sizeof digest); /* the test is over */
    if (!is_known(source.name, digest) || !stayed_secret(sent.data) || !stayed_secret(received.data))
        return false;

    ciphertext.data[0] ^= 1;
    return rb_kem_decapsulate(&context, kem, received, (rb_bytes){secret_key.data, secret_key.size},
                              (rb_bytes){ciphertext.data, ciphertext.size}) == RB_REJECTED;
}
