/* Run under valgrind, which reports any branch or address that depends on memory marked undefined. */
#include "curve25519/curve25519.h"

#include <stdio.h>
#include <valgrind/memcheck.h>

int main(void) {
    const rb_bytes message = {(const uint8_t *)"firmware", 8};
    for (size_t i = 0; rb_backend_at(i); i++) {
        const rb_symmetric *symmetric = rb_backend_symmetric(rb_backend_at(i));
        uint8_t secret[32] = {1, 2, 3}, key[32], signature[64], shared[32], undefined[32] = {0};
        (void)VALGRIND_MAKE_MEM_UNDEFINED(secret, sizeof secret);
        rb_ed25519_public_key(key, symmetric, secret);
        rb_ed25519_sign(signature, symmetric, secret, key, message);
        if (!rb_ed25519_verify(symmetric, key, signature, message)) return 1;
        rb_x25519_public_key(key, secret);
        if (!rb_x25519(shared, secret, key)) return 1;
        if (VALGRIND_GET_VBITS(shared, undefined, sizeof shared) != 1 || undefined[0] == 0) {
            puts("failed: valgrind did not follow the secret");
            return 1;
        }
        if (rb_x25519(shared, secret, (const uint8_t[32]){1})) return 1;
        printf("checked Ed25519 and X25519 on %s\n", rb_backend_name(rb_backend_at(i)));
    }
    return 0;
}
