/* Versions are compared as text, so that no number can overflow. */
#include "envelope/envelope.h"
#include "envelope/fields.h"

typedef struct version {
    rb_bytes release;
    rb_bytes pre_release; /* empty if there is none */
} version;

static bool is_digit(uint8_t c) {
    return c >= '0' && c <= '9';
}

static bool is_identifier_character(uint8_t c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-';
}

static bool skip(rb_bytes *rest, uint8_t c) {
    if (rest->size == 0 || rest->data[0] != c) return false;
    rb_take(rest, 1);
    return true;
}

static rb_bytes take_while(rb_bytes *rest, bool (*allowed)(uint8_t)) {
    size_t size = 0;
    while (size < rest->size && allowed(rest->data[size])) size++;
    return rb_take(rest, size);
}

/* One or more non-empty parts with dots between. */
static bool take_dotted(rb_bytes *out, rb_bytes *rest, bool (*allowed)(uint8_t)) {
    *out = *rest;
    do {
        if (take_while(rest, allowed).size == 0) return false;
    } while (skip(rest, '.'));
    out->size -= rest->size;
    return true;
}

static bool parse(version *out, rb_bytes rest) {
    rb_bytes build;
    out->pre_release = (rb_bytes){NULL, 0};
    skip(&rest, 'v');
    if (!take_dotted(&out->release, &rest, is_digit)) return false;
    if (skip(&rest, '-') && !take_dotted(&out->pre_release, &rest, is_identifier_character)) return false;
    if (skip(&rest, '+') && !take_dotted(&build, &rest, is_identifier_character)) return false;
    return rest.size == 0;
}

/* Empty past the last part. */
static rb_bytes take_part(rb_bytes *rest) {
    const rb_bytes part = take_while(rest, is_identifier_character);
    skip(rest, '.');
    return part;
}

static bool is_number(rb_bytes part) {
    take_while(&part, is_digit);
    return part.size == 0;
}

static int order_parts(rb_bytes a, rb_bytes b) {
    if (is_number(a) != is_number(b)) return is_number(a) ? -1 : 1;
    if (is_number(a)) {
        while (skip(&a, '0')) continue;
        while (skip(&b, '0')) continue;
        if (a.size != b.size) return a.size < b.size ? -1 : 1;
    }
    return rb_bytes_order(a, b);
}

static int order_versions(version a, version b) {
    while (a.release.size > 0 || b.release.size > 0) {
        const int order = order_parts(take_part(&a.release), take_part(&b.release));
        if (order != 0) return order;
    }
    if (a.pre_release.size == 0 || b.pre_release.size == 0)
        return (a.pre_release.size == 0) - (b.pre_release.size == 0);
    while (a.pre_release.size > 0 && b.pre_release.size > 0) {
        const int order = order_parts(take_part(&a.pre_release), take_part(&b.pre_release));
        if (order != 0) return order;
    }
    return (a.pre_release.size > 0) - (b.pre_release.size > 0);
}

bool rb_version_valid(rb_bytes text) {
    version parsed;
    return parse(&parsed, text);
}

bool rb_version_compare(int *order, rb_bytes a, rb_bytes b) {
    version first, second;
    if (!parse(&first, a) || !parse(&second, b)) return false;
    *order = order_versions(first, second);
    return true;
}
