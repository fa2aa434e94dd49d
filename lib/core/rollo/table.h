/* Bit matrices, which are also lists of polynomials over GF(2), and their packed bytes. */
#ifndef RB_ROLLO_TABLE_H
#define RB_ROLLO_TABLE_H

#include "rainbow/core.h"

enum {
    RB_POLY_WORDS = 4,
    RB_ROW_GROUP = 4, /* a kernel may take this many rows at once */
};

/* Bit k is the coefficient of the k-th power. */
typedef struct rb_poly {
    uint64_t word[RB_POLY_WORDS];
} rb_poly;

/* Stored by planes: first word 0 of every row, then word 1, and so on. A vector register thus holds one word
 * of several rows, and no row wastes a lane. The stride is a multiple of RB_ROW_GROUP, and the rows from
 * `rows` up to the next such multiple are zero. */
typedef struct rb_table {
    uint64_t *data;
    size_t rows, words, stride;
} rb_table;

static inline size_t rb_words_for(size_t bits) {
    return (bits + 63) / 64;
}

static inline size_t rb_table_bytes(size_t rows, size_t width) {
    return (rows * width + 7) / 8;
}

static inline uint64_t *rb_plane(rb_table table, size_t word) {
    return table.data + word * table.stride;
}

static inline rb_table rb_planes(rb_table table, size_t first, size_t words) {
    return (rb_table){rb_plane(table, first), table.rows, words, table.stride};
}

static inline rb_table rb_first_rows(rb_table table, size_t rows) {
    table.rows = rows;
    return table;
}

static inline rb_poly rb_table_row(rb_table table, size_t row) {
    rb_poly value = {{0}};
    for (size_t i = 0; i < RB_POLY_WORDS; i++)
        if (i < table.words) value.word[i] = rb_plane(table, i)[row];
    return value;
}

static inline void rb_table_set_row(rb_table table, size_t row, const rb_poly *value) {
    for (size_t i = 0; i < table.words; i++) rb_plane(table, i)[row] = value->word[i];
}

void rb_table_copy(rb_table to, rb_table from);
/* A mask, still secret: all ones if any bit is set. */
uint32_t rb_table_nonzero(rb_table table);

/* Row i is the `width` bits from bit first + i * step of a little-endian number. */
void rb_table_unpack(rb_table out, rb_bytes packed, size_t width, size_t first, size_t step);
/* Writes rb_table_bytes(table.rows, width) bytes. No row is wider than `width`. */
void rb_table_pack(uint8_t *out, rb_table table, size_t width);
/* Whether the bits after the last row are clear. */
bool rb_table_bytes_are_tidy(const uint8_t *packed, size_t rows, size_t width);

#endif
