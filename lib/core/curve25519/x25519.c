/* RFC 7748, section 5. */
#include "base/ct.h"
#include "curve25519/curve25519.h"
#include "curve25519/edwards.h"
#include "curve25519/stack.h"

/* The u-coordinate x/z. */
typedef struct ratio {
    rb_fe x, z;
} ratio;

static void encode_ratio(uint8_t out[RB_X25519_SIZE], ratio *u) {
    rb_fe_invert(&u->z, &u->z);
    rb_fe_multiply(&u->x, &u->x, &u->z);
    rb_fe_encode(out, &u->x);
}

/* The Edwards combs are faster than the ladder, and u = (1 + y) / (1 - y). */
static RB_OWN_FRAME void multiply_base(uint8_t *out, const uint8_t *secret) {
    rb_scalar scalar;
    rb_point point;
    ratio u;
    rb_scalar_clamp(&scalar, secret);
    rb_point_multiply_base(&point, &scalar);
    rb_fe_add(&u.x, &point.z, &point.y);
    rb_fe_subtract(&u.z, &point.z, &point.y);
    encode_ratio(out, &u);
}

void rb_x25519_public_key(uint8_t public_key[RB_X25519_SIZE], const uint8_t secret[RB_X25519_SIZE]) {
    multiply_base(public_key, secret);
    rb_wipe_curve_stack();
    RB_DECLASSIFY(public_key, RB_X25519_SIZE); /* it is published */
}

/* Replaces P and Q, which differ by `base`, with 2P and P + Q. The names are the RFC's. */
static void ladder_step(ratio *p, ratio *q, const rb_fe *base) {
    rb_fe a, b, da, cb, e;
    rb_fe_add(&a, &p->x, &p->z);
    rb_fe_subtract(&b, &p->x, &p->z);
    rb_fe_subtract(&da, &q->x, &q->z);
    rb_fe_multiply(&da, &da, &a);
    rb_fe_add(&cb, &q->x, &q->z);
    rb_fe_multiply(&cb, &cb, &b);

    rb_fe_add(&q->x, &da, &cb);
    rb_fe_square(&q->x, &q->x);
    rb_fe_subtract(&q->z, &da, &cb);
    rb_fe_square(&q->z, &q->z);
    rb_fe_multiply(&q->z, &q->z, base);

    rb_fe_square(&a, &a);
    rb_fe_square(&b, &b);
    rb_fe_multiply(&p->x, &a, &b);
    rb_fe_subtract(&e, &a, &b);
    rb_fe_scale_add(&p->z, &e, 121665, &a);
    rb_fe_multiply(&p->z, &p->z, &e);
}

static RB_OWN_FRAME void ladder(uint8_t *out, const uint8_t *secret, const uint8_t *peer) {
    rb_scalar scalar;
    rb_fe base;
    rb_scalar_clamp(&scalar, secret);
    rb_fe_decode(&base, peer);
    ratio p = {rb_fe_one, rb_fe_zero}, q = {base, rb_fe_one};
    /* The clamped scalar ends in a 0, so the two end up in their own places. */
    for (int bit = 254; bit >= 0; bit--) {
        const uint32_t swap = rb_mask_of_bit(rb_scalar_bit(&scalar, bit + 1) ^ rb_scalar_bit(&scalar, bit));
        rb_fe_swap(&p.x, &q.x, swap);
        rb_fe_swap(&p.z, &q.z, swap);
        ladder_step(&p, &q, &base);
    }
    encode_ratio(out, &p);
}

bool rb_x25519(uint8_t shared[RB_X25519_SIZE], const uint8_t secret[RB_X25519_SIZE],
               const uint8_t peer[RB_X25519_SIZE]) {
    ladder(shared, secret, peer);
    rb_wipe_curve_stack();
    /* Whether the result is zero depends on the peer's key alone. */
    return !rb_equal(shared, rb_fe_zero.word, RB_X25519_SIZE);
}
