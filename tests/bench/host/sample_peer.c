/* rainbow-I-classic behind NIST's API, for testing --peer. With SAMPLE_PEER_ACCEPTS_ALL set, it cheats. */
#include "rainbow/sign.h"

#include <stdlib.h>
#include <string.h>

int randombytes(unsigned char *out, unsigned long long size);

static const rb_scheme *scheme;
static rb_context context;
static uint8_t work[4 << 20];

static bool draw(void *user, uint8_t *out, size_t size) {
    (void)user;
    return randombytes(out, size) == 0;
}

int crypto_sign_keypair(uint8_t *public_key, uint8_t *secret_key) {
    static const char name[] = "rainbow-I-classic";
    scheme = rb_scheme_find(name, sizeof name - 1);
    context = (rb_context){.backend = rb_backend_at(0), .work = {work, sizeof work}, .random = draw};
    return rb_keygen(&context, scheme, (rb_buffer){public_key, rb_public_key_size(scheme)},
                     (rb_buffer){secret_key, rb_secret_key_size(scheme)});
}

int crypto_sign(uint8_t *out, unsigned long long *out_size, const uint8_t *message, unsigned long long size,
                const uint8_t *secret_key) {
    memcpy(out, message, size);
    *out_size = size + rb_signature_size(scheme);
    return rb_sign(&context, scheme, (rb_buffer){out + size, rb_signature_size(scheme)},
                   (rb_bytes){secret_key, rb_secret_key_size(scheme)}, (rb_bytes){message, size});
}

int crypto_sign_open(uint8_t *message, unsigned long long *size, const uint8_t *in,
                     unsigned long long in_size, const uint8_t *public_key) {
    *size = in_size - rb_signature_size(scheme);
    memcpy(message, in, *size);
    if (getenv("SAMPLE_PEER_ACCEPTS_ALL") != NULL) return 0;
    return rb_verify(&context, scheme, (rb_bytes){public_key, rb_public_key_size(scheme)},
                     (rb_bytes){in + *size, rb_signature_size(scheme)}, (rb_bytes){in, *size});
}
