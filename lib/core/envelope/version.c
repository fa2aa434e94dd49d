/* A version is a release and a chain of suffixes, each read by the convention whose shape it has. Numbers are
 * compared as text, so that none can overflow. docs/formats.md has the order. */
#include "envelope/version.h"

#include "envelope/fields.h"

/* Up to END they ascend. The next three all follow what they are attached to, in no order among themselves.
 */
typedef enum convention { PRE_RELEASE, DIRTY, END, COMMITS, REVISION, BUILD, OTHER } convention;

typedef struct suffix {
    convention convention;
    unsigned rank;   /* a pre-release's stage, or the separator before an OTHER */
    rb_bytes text;   /* the number, or what follows the stage or the separator */
    rb_bytes commit; /* of COMMITS */
} suffix;

/* Only for comparing with a letter, or a letter or digit with another. */
static uint8_t lower(uint8_t c) {
    return c | 0x20;
}

static bool is_digit(uint8_t c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(uint8_t c) {
    return lower(c) >= 'a' && lower(c) <= 'z';
}

static bool is_hex(uint8_t c) {
    return is_digit(c) || (lower(c) >= 'a' && lower(c) <= 'f');
}

static bool is_in_suffix(uint8_t c) {
    return is_digit(c) || is_letter(c) || c == '.';
}

static bool is_in_part(uint8_t c) {
    return is_digit(c) || is_letter(c) || c == '-' || c == '~';
}

/* Takes `word`, which is in lower case, if `rest` starts with it in any case. */
static bool skip(rb_bytes *rest, const char *word) {
    size_t size = 0;
    for (uint8_t c; (c = (uint8_t)word[size]) != '\0'; size++)
        if (size == rest->size || (is_letter(c) ? lower(rest->data[size]) : rest->data[size]) != c)
            return false;
    rb_take(rest, size);
    return true;
}

static rb_bytes take_while(rb_bytes *rest, bool (*allowed)(uint8_t)) {
    size_t size = 0;
    while (size < rest->size && allowed(rest->data[size])) size++;
    return rb_take(rest, size);
}

static bool starts(rb_bytes text, bool (*allowed)(uint8_t)) {
    return text.size > 0 && allowed(text.data[0]);
}

/* One or more non-empty parts with dots between. */
static bool skip_dotted(rb_bytes *rest, bool (*allowed)(uint8_t)) {
    do {
        if (take_while(rest, allowed).size == 0) return false;
    } while (skip(rest, "."));
    return true;
}

bool rb_version_valid(rb_bytes text) {
    skip(&text, "v");
    if (!skip_dotted(&text, is_digit)) return false;
    if ((skip(&text, "-") || skip(&text, "~")) && !skip_dotted(&text, is_in_part)) return false;
    if (skip(&text, "+") && !skip_dotted(&text, is_in_part)) return false;
    return text.size == 0;
}

/* A missing number is 0. */
static rb_version_order order_numbers(rb_bytes a, rb_bytes b) {
    while (skip(&a, "0")) continue;
    while (skip(&b, "0")) continue;
    if (a.size != b.size) return a.size < b.size ? RB_VERSION_OLDER : RB_VERSION_NEWER;
    return (rb_version_order)rb_bytes_order(a, b);
}

static bool one_starts_the_other(rb_bytes a, rb_bytes b) {
    for (size_t i = 0; i < rb_min(a.size, b.size); i++)
        if (lower(a.data[i]) != lower(b.data[i])) return false;
    return true;
}

/* Only numbers have an order, and only between the same words. The words up to the next dot must agree too,
 * or the first digits of two hashes would decide. */
static rb_version_order order_texts(rb_bytes a, rb_bytes b) {
    rb_version_order order = RB_VERSION_SAME;
    while (a.size > 0 || b.size > 0) {
        if (order != RB_VERSION_SAME && (a.size == 0 || a.data[0] == '.') &&
            (b.size == 0 || b.data[0] == '.'))
            break;
        skip(&a, ".");
        skip(&b, ".");
        const rb_bytes word_a = take_while(&a, is_letter), word_b = take_while(&b, is_letter);
        if (word_a.size != word_b.size || !one_starts_the_other(word_a, word_b))
            return RB_VERSION_UNKNOWN_SUFFIX;
        if (word_a.size > 0) continue;
        const rb_bytes number_a = take_while(&a, is_digit), number_b = take_while(&b, is_digit);
        if (order == RB_VERSION_SAME) order = order_numbers(number_a, number_b);
        /* As in SemVer, alpha comes before alpha.0. */
        if (order == RB_VERSION_SAME) order = (rb_version_order)((number_a.size > 0) - (number_b.size > 0));
    }
    return order;
}

/* What `git describe` adds to any tag, one with a build too. */
static bool take_git_suffix(suffix *out, rb_bytes *rest) {
    rb_bytes after = *rest;
    out->convention = DIRTY;
    if (!skip(&after, "-dirty")) {
        out->convention = COMMITS;
        if (!skip(&after, "-") || (out->text = take_while(&after, is_digit)).size == 0 ||
            !skip(&after, "-g") || (out->commit = take_while(&after, is_hex)).size < 4)
            return false;
    }
    if (starts(after, is_in_suffix)) return false;
    *rest = after;
    return true;
}

static bool is_number(rb_bytes text) {
    return take_while(&text, is_digit).size > 0 && text.size == 0;
}

static bool ends_here(rb_bytes rest) {
    suffix next;
    return rest.size == 0 || take_git_suffix(&next, &rest);
}

static void take_suffix(suffix *out, rb_bytes *rest) {
    static const char stages[][6] = {"dev", "alpha", "beta", "pre", "rc"};
    *out = (suffix){.convention = END};
    if (rest->size == 0 || take_git_suffix(out, rest)) return;
    out->convention = OTHER;
    out->rank = rb_take(rest, 1).data[0];
    rb_bytes after = out->text = take_while(rest, is_in_suffix);
    if (out->rank == '+') {
        out->convention = BUILD;
        if (!is_number(after)) out->text.size = 0;
        for (; !ends_here(*rest); rb_take(rest, 1)) out->text.size = 0;
    } else if (out->rank == '-' && skip(&after, "r") && is_number(after)) {
        out->convention = REVISION;
        out->text = after;
    }
    for (unsigned stage = 0; out->convention == OTHER && stage < sizeof stages / sizeof *stages; stage++) {
        after = out->text;
        if (!skip(&after, stages[stage]) || starts(after, is_letter)) continue;
        /* "rc-1" is "rc1". */
        if (after.size == 0 && rest->size > 1 && is_digit(rest->data[1]) && !ends_here(*rest) &&
            skip(rest, "-"))
            after = take_while(rest, is_in_suffix);
        out->convention = PRE_RELEASE;
        out->rank = stage;
        out->text = after;
    }
}

/* "+0", "-r0" and "-0-gabc1234" name the very release that they follow. */
static bool adds_nothing(const suffix *each) {
    rb_bytes number = each->text;
    while (skip(&number, "0")) continue;
    return each->convention > END && each->convention < OTHER && number.size == 0;
}

static rb_version_order order_suffixes(const suffix *a, const suffix *b) {
    if (a->convention == OTHER || b->convention == OTHER)
        return a->convention == b->convention && a->rank == b->rank ? order_texts(a->text, b->text)
                                                                    : RB_VERSION_UNKNOWN_SUFFIX;
    if (a->convention != b->convention) {
        if (a->convention > END && b->convention > END) return RB_VERSION_TWO_CONVENTIONS;
        return a->convention < b->convention ? RB_VERSION_OLDER : RB_VERSION_NEWER;
    }
    if (a->rank != b->rank) return a->rank < b->rank ? RB_VERSION_OLDER : RB_VERSION_NEWER;
    if (a->convention == PRE_RELEASE) return order_texts(a->text, b->text);
    const rb_version_order order = order_numbers(a->text, b->text);
    /* Git abbreviates one commit to more digits as a repository grows. */
    if (order != RB_VERSION_SAME || a->convention != COMMITS) return order;
    return one_starts_the_other(a->commit, b->commit) ? RB_VERSION_SAME : RB_VERSION_TWO_COMMITS;
}

rb_version_order rb_version_compare(rb_bytes a, rb_bytes b) {
    if (!rb_version_valid(a) || !rb_version_valid(b)) return RB_VERSION_INVALID;
    skip(&a, "v");
    skip(&b, "v");
    rb_version_order order = RB_VERSION_SAME;
    while (order == RB_VERSION_SAME && (starts(a, is_digit) || starts(b, is_digit))) {
        order = order_numbers(take_while(&a, is_digit), take_while(&b, is_digit));
        skip(&a, ".");
        skip(&b, ".");
    }
    while (order == RB_VERSION_SAME && (a.size > 0 || b.size > 0)) {
        rb_bytes after_a = a, after_b = b;
        suffix first, second;
        take_suffix(&first, &after_a);
        take_suffix(&second, &after_b);
        const bool idle_a = adds_nothing(&first), idle_b = adds_nothing(&second);
        if (idle_a == idle_b && (!idle_a || first.convention == second.convention))
            order = order_suffixes(&first, &second);
        if (idle_a || !idle_b) a = after_a;
        if (idle_b || !idle_a) b = after_b;
    }
    return order;
}
