/* Products of scalars and blocks, a machine word at a time. A multiplier is the scalar's rb_multiples. */
#include "kernels/portable/portable.h"

enum { MULTIPLIER_SIZE = 8 };

static inline __attribute__((always_inline)) void add_multiple(uint8_t *out, const uint8_t *in, size_t size,
                                                               bool nibbles, const uint8_t *multiplier) {
    uint8_t
        multiples[MULTIPLIER_SIZE]; /* a copy that the stores below cannot alias, so it stays in registers */
    memcpy(multiples, multiplier, sizeof multiples);
    size_t at = 0;
    for (; at + sizeof(rb_word) <= size; at += sizeof(rb_word)) {
        rb_word word, sum;
        memcpy(&word, in + at, sizeof word);
        memcpy(&sum, out + at, sizeof sum);
        sum ^= rb_scale_word(nibbles, word, multiples);
        memcpy(out + at, &sum, sizeof sum);
    }
    for (; at < size; at++) out[at] ^= (uint8_t)rb_scale_word(nibbles, in[at], multiples);
}

void rb_portable_add_multiple(uint8_t *out, const uint8_t *in, size_t size, rb_field field,
                              const uint8_t multiples[8]) {
    if (rb_is_nibbles(field))
        add_multiple(out, in, size, true, multiples);
    else
        add_multiple(out, in, size, false, multiples);
}

size_t rb_portable_multiplier_size(rb_field field, rb_form form) {
    (void)field, (void)form;
    return MULTIPLIER_SIZE;
}

void rb_portable_expand(uint8_t *multipliers, rb_field field, rb_form form, const uint8_t *vector,
                        size_t count) {
    (void)form;
    for (size_t i = 0; i < count; i++)
        rb_store64(multipliers + i * MULTIPLIER_SIZE, rb_multiples(field, rb_element(field, vector, i)));
}

void rb_portable_sum_rows(uint8_t *out, const rb_block *block, const uint8_t *multipliers) {
    const uint8_t *row = block->data;
    for (size_t i = 0; i < block->rows; i++) {
        const size_t skipped = block->triangle ? i * block->bundle : 0;
        const size_t size = block->columns * block->bundle - skipped;
        rb_portable_add_multiple(out + skipped, row, size, block->field, multipliers + i * MULTIPLIER_SIZE);
        row += size;
    }
}
