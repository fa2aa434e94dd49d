#include "rollo/table.h"

#include "base/bytes.h"
#include "base/ct.h"

void rb_table_copy(rb_table to, rb_table from) {
    for (size_t i = 0; i < from.words; i++)
        memcpy(rb_plane(to, i), rb_plane(from, i), rb_round_up(from.rows, RB_ROW_GROUP) * sizeof(uint64_t));
}

uint32_t rb_table_nonzero(rb_table table) {
    uint64_t any = 0;
    for (size_t i = 0; i < table.words; i++)
        for (size_t row = 0; row < table.rows; row++) any |= rb_plane(table, i)[row];
    return rb_mask_nonzero((uint32_t)(any | any >> 32));
}

/* Bits past the end read as zero. */
static inline uint64_t word_at(rb_bytes packed, size_t bit) {
    const uint8_t *from = packed.data + bit / 8;
    const size_t left = packed.size - bit / 8;
    if (left > 8) return rb_load64(from) >> bit % 8 | (uint64_t)from[8] << 1 << (63 - bit % 8);
    uint64_t word = 0;
    for (size_t i = 0; i < left; i++) word |= (uint64_t)from[i] << 8 * i;
    return word >> bit % 8;
}

void rb_table_unpack(rb_table out, rb_bytes packed, size_t width, size_t first, size_t step) {
    for (size_t i = 0; i < out.words; i++) {
        const uint64_t mask = UINT64_MAX >> (64 - rb_min(width - 64 * i, 64));
        uint64_t *plane = rb_plane(out, i);
        for (size_t row = 0; row < out.rows; row++)
            plane[row] = word_at(packed, first + row * step + 64 * i) & mask;
    }
}

void rb_table_pack(uint8_t *out, rb_table table, size_t width) {
    uint64_t pending = 0;
    size_t held = 0;
    for (size_t row = 0; row < table.rows; row++) {
        for (size_t i = 0; i < table.words; i++) {
            const uint64_t word = rb_plane(table, i)[row];
            const size_t total = held + rb_min(width - 64 * i, 64);
            pending |= word << held;
            if (total >= 64) {
                rb_store64(out, pending);
                out += 8;
                pending = word >> 1 >> (63 - held);
            }
            held = total % 64;
        }
    }
    memcpy(out, &pending, (held + 7) / 8);
}

bool rb_table_bytes_are_tidy(const uint8_t *packed, size_t rows, size_t width) {
    const size_t bits = rows * width;
    /* Spare bits are no part of a secret. */
    return bits % 8 == 0 || !rb_reveal(rb_mask_nonzero((uint32_t)packed[bits / 8] >> bits % 8));
}
