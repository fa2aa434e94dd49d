/* Constant-time Gaussian elimination, after section 4 of the paper. Row numbers are public. A pivot's column
 * is secret, so it is held as a row with one bit set, and tested with AND. See lanes.h for how to include
 * this. */
#ifndef RB_ROLLO_KERNELS_ELIMINATION_H
#define RB_ROLLO_KERNELS_ELIMINATION_H

#include "base/ct.h"
#include "rollo/lanes.h"

enum { WIDEST = 2 * RB_POLY_WORDS };

/* Keeps only the lowest set bit, as x & -x does. Returns 1 if there is one, and else 0. */
SPECIALISED uint32_t lowest_bit(uint64_t *out, const uint64_t *in, size_t words) {
    uint64_t found = 0;
    UNROLLED for (size_t i = 0; i < words; i++) {
        out[i] = in[i] & -in[i] & (found - 1);
        found = rb_barrier((uint32_t)(found | (in[i] | -in[i]) >> 63));
    }
    return (uint32_t)found;
}

/* Adds `value` to every row, from `first` on, that has the pivot's bit. */
SPECIALISED void cancel(rb_table table, size_t first, const uint64_t *value, size_t words,
                        const uint64_t *pivot, size_t key_words) {
    for (size_t row = first; row < table.rows; row += LANES) {
        lanes bit = {0};
        UNROLLED for (size_t i = 0; i < key_words; i++) bit |= *lanes_at(table, i, row) & pivot[i];
        const lanes chosen = mask_of(bit);
        UNROLLED for (size_t i = 0; i < words; i++) * lanes_at(table, i, row) ^= chosen & value[i];
    }
}

/* Each lane takes the first of its rows that has the bit; so do the lanes among themselves. */
static inline void find_row(uint64_t out[2], rb_table table, const uint64_t pivot[2]) {
    lanes low = {0}, high = {0}, found = {0};
    for (size_t row = 0; row < table.rows; row += LANES) {
        const lanes row_low = *lanes_at(table, 0, row), row_high = *lanes_at(table, 1, row);
        const lanes has_bit = mask_of((row_low & pivot[0]) | (row_high & pivot[1]));
        low |= row_low & has_bit & ~found;
        high |= row_high & has_bit & ~found;
        found |= has_bit;
    }
    out[0] = out[1] = 0;
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        out[0] = (out[0] & ~found[lane]) | low[lane];
        out[1] = (out[1] & ~found[lane]) | high[lane];
    }
}

static inline void merge_rows(uint64_t out[2], rb_table table) {
    lanes low = {0}, high = {0};
    for (size_t row = 0; row < table.rows; row += LANES) {
        low |= *lanes_at(table, 0, row);
        high |= *lanes_at(table, 1, row);
    }
    out[0] = out[1] = 0;
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        out[0] |= low[lane];
        out[1] |= high[lane];
    }
}

/* Once the rank is used up, the pivot and its row are zero, and the rounds that remain change nothing. */
static void echelon(const rb_table *basis, const rb_table *pivots, const rb_table *table) {
    for (size_t round = 0; round < basis->rows; round++) {
        uint64_t any[2], pivot[2], value[2];
        merge_rows(any, *table);
        lowest_bit(pivot, any, 2);
        find_row(value, *table, pivot);
        cancel(*table, 0, value, 2, pivot, 2);
        cancel(rb_first_rows(*basis, round), 0, value, 2, pivot, 2);
        UNROLLED for (size_t i = 0; i < 2; i++) {
            rb_plane(*basis, i)[round] = value[i];
            rb_plane(*pivots, i)[round] = pivot[i];
        }
    }
}

static void project(const rb_table *table, const rb_table *basis, const rb_table *pivots) {
    for (size_t row = 0; row < basis->rows; row++) {
        const uint64_t value[] = {rb_plane(*basis, 0)[row], rb_plane(*basis, 1)[row]};
        const uint64_t pivot[] = {rb_plane(*pivots, 0)[row], rb_plane(*pivots, 1)[row]};
        cancel(*table, 0, value, 2, pivot, 2);
    }
}

/* Order does not matter here, so each row brings its own pivot, and none is searched for. A row with a pivot
 * cancels itself too. The rows before it have no key bits left, so their vector can be taken whole. */
SPECIALISED uint32_t eliminate_words(rb_table table, size_t words, size_t key_words) {
    uint32_t rank = 0;
    for (size_t row = 0; row < table.rows; row++) {
        uint64_t value[WIDEST] = {0}, pivot[WIDEST] = {0};
        UNROLLED for (size_t i = 0; i < words; i++) value[i] = rb_plane(table, i)[row];
        rank += lowest_bit(pivot, value, key_words);
        cancel(table, row - row % LANES, value, words, pivot, key_words);
    }
    return rank;
}

static uint32_t eliminate(const rb_table *table, size_t key_words) {
    if (table->words == 4 && key_words == 2) return eliminate_words(*table, 4, 2);
    if (table->words == 4 && key_words == 4) return eliminate_words(*table, 4, 4);
    if (table->words == 2) return eliminate_words(*table, 2, 2);
    return eliminate_words(*table, rb_min(table->words, WIDEST), rb_min(key_words, WIDEST));
}

#endif
