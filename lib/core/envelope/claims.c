#include "envelope/envelope.h"
#include "envelope/fields.h"

static bool is_key(rb_bytes key) {
    if (key.size == 0 || key.size > RB_MAX_CLAIM_KEY) return false;
    for (size_t i = 0; i < key.size; i++) {
        const uint8_t c = key.data[i];
        if (!((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.' || c == '_' || c == '-'))
            return false;
    }
    return true;
}

/* Refuses overlong forms, surrogates and values past U+10FFFF. `rest` is not empty. */
static bool take_code_point(uint32_t *out, rb_bytes *rest) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint32_t lead = rb_take(rest, 1).data[0];
    *out = lead;
    if (lead < 0x80) return true;
    const size_t following = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead >= 0xf8 || rest->size < following) return false;
    *out = lead & (0x3fu >> following);
    for (size_t i = 0; i < following; i++) {
        const uint32_t next = rb_take(rest, 1).data[0];
        if ((next & 0xc0) != 0x80) return false;
        *out = *out << 6 | (next & 0x3f);
    }
    return *out >= smallest[following] && *out <= 0x10ffff && (*out < 0xd800 || *out > 0xdfff);
}

rb_flaw rb_claim_check(const rb_claim *claim) {
    if (!is_key(claim->key)) return RB_FLAW_CLAIM_KEY;
    for (rb_bytes rest = claim->value; rest.size > 0;) {
        uint32_t point;
        if (!take_code_point(&point, &rest)) return RB_FLAW_CLAIM_UTF8;
        if (point < 0x20 || (point >= 0x7f && point <= 0x9f)) return RB_FLAW_CLAIM_CONTROL;
    }
    return RB_FLAW_NONE;
}

static rb_flaw check_after(rb_bytes previous_key, const rb_claim *claim) {
    const rb_flaw flaw = rb_claim_check(claim);
    if (flaw != RB_FLAW_NONE) return flaw;
    return rb_bytes_order(previous_key, claim->key) < 0 ? RB_FLAW_NONE : RB_FLAW_CLAIM_ORDER;
}

bool rb_claims_next(rb_claim *out, rb_bytes *rest) {
    return rb_take_string(&out->key, rest) && rb_take_string(&out->value, rest);
}

rb_flaw rb_claims_check(rb_bytes claims) {
    if (claims.size > RB_MAX_CLAIMS_SIZE) return RB_FLAW_CLAIMS_SIZE;
    rb_claim claim = {{NULL, 0}, {NULL, 0}};
    while (claims.size > 0) {
        const rb_bytes previous_key = claim.key;
        if (!rb_claims_next(&claim, &claims)) return RB_FLAW_TRUNCATED;
        const rb_flaw flaw = check_after(previous_key, &claim);
        if (flaw != RB_FLAW_NONE) return flaw;
    }
    return RB_FLAW_NONE;
}

bool rb_claims_find(rb_bytes *value, rb_bytes claims, rb_bytes key) {
    for (rb_claim claim; rb_claims_next(&claim, &claims);) {
        if (!rb_bytes_same(claim.key, key)) continue;
        *value = claim.value;
        return true;
    }
    return false;
}

size_t rb_claims_encoded_size(const rb_claim *claims, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += 2 * RB_LENGTH_SIZE + claims[i].key.size + claims[i].value.size;
    return size;
}

rb_flaw rb_claims_write(rb_buffer out, const rb_claim *claims, size_t count) {
    const size_t size = rb_claims_encoded_size(claims, count);
    if (size > RB_MAX_CLAIMS_SIZE) return RB_FLAW_CLAIMS_SIZE;
    for (size_t i = 0; i < count; i++) {
        const rb_flaw flaw = check_after(i > 0 ? claims[i - 1].key : (rb_bytes){NULL, 0}, &claims[i]);
        if (flaw != RB_FLAW_NONE) return flaw;
    }
    if (out.size < size) return RB_FLAW_NO_ROOM;
    uint8_t *to = out.data;
    for (size_t i = 0; i < count; i++) to = rb_put_string(rb_put_string(to, claims[i].key), claims[i].value);
    return RB_FLAW_NONE;
}
