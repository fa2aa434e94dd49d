/* Prepared secret blocks over the fields of 16 elements: Karatsuba's three half-size products in place of
 * four.
 *
 * A strip is 32 bytes of each row, as two units of planes. It is stored as three passes down its rows: the
 * low two planes, the high two, and their sums. What the block lacks of a strip is stored as 0. */
#include "kernels/m4/m4.h"
#include "kernels/m4/planes.h"

enum { STRIP = 2 * RB_PLANES_SIZE, PASSES = 3, PASS_ROW_WORDS = 4 };

/* Adds to the bytes from `out` to `out_end`, a whole number of strips. The assembly reads these in order. */
typedef struct half_strips {
    const uint8_t *multipliers;
    size_t rows; /* of the first strip */
    const uint32_t *data;
    uint8_t *out, *out_end;
    size_t more_rows; /* in each strip than in the one before */
    uint32_t field;
} half_strips;

const uint32_t *rb_m4_sum_halves(const half_strips *job);

/* Of the strip that starts so many bytes into the first row. */
static inline size_t strip_rows(const rb_block *block, size_t at) {
    return block->triangle ? rb_min(block->rows, (at + STRIP - 1) / block->bundle + 1) : block->rows;
}

size_t rb_m4_prepared_size(const rb_block *block) {
    const size_t width = block->columns * block->bundle;
    size_t rows = block->triangle ? 0 : (width + STRIP - 1) / STRIP * block->rows;
    for (size_t at = 0; block->triangle && at < width; at += STRIP) rows += strip_rows(block, at);
    return rows * PASSES * PASS_ROW_WORDS * sizeof(uint32_t);
}

static void prepare_strip(uint32_t *out, const rb_block *block, size_t at, size_t rows) {
    const size_t width = block->columns * block->bundle, end = rb_min(at + STRIP, width);
    const size_t shrink = block->triangle ? block->bundle : 0, pass = rows * PASS_ROW_WORDS;
    const uint8_t *row = block->data; /* where it would start if it lacked nothing */
    uint8_t padded[STRIP];
    for (size_t i = 0; i < rows; row += width - ++i * shrink) {
        const size_t start = rb_max(at, i * shrink);
        const uint8_t *bytes = row + at;
        if (end - start < STRIP) {
            bytes = memset(padded, 0, sizeof padded);
            memcpy(padded + start - at, row + start, end - start);
        }
        for (size_t unit = 0; unit < 2; unit++) {
            const rb_planes planes = rb_load_planes(bytes + unit * RB_PLANES_SIZE);
#pragma GCC unroll 2
            for (size_t b = 0; b < 2; b++, out++) {
                out[0] = planes.bit[b];
                out[pass] = planes.bit[2 + b];
                out[2 * pass] = planes.bit[b] ^ planes.bit[2 + b];
            }
        }
    }
    rb_wipe(padded, sizeof padded);
}

void rb_m4_prepare(uint8_t *out, const rb_block *block) {
    uint32_t *words = __builtin_assume_aligned(out, 4);
    for (size_t at = 0; at < block->columns * block->bundle; at += STRIP) {
        const size_t rows = strip_rows(block, at);
        prepare_strip(words, block, at, rows);
        words += rows * PASSES * PASS_ROW_WORDS;
    }
}

void rb_m4_expand_prepared(uint8_t *multipliers, const uint8_t *vector, size_t count) {
    uint32_t *const windows = __builtin_assume_aligned(multipliers, 4);
    uint32_t low = 0, high = 0;
    while (count-- > 0) {
        const uint32_t scalar = rb_element(RB_T16, vector, count);
        windows[PASSES * count] = low = low >> 2 | scalar << 30;
        windows[PASSES * count + 1] = high = high >> 2 | scalar >> 2 << 30;
        windows[PASSES * count + 2] = low ^ high;
    }
}

void rb_m4_sum_prepared_rows(uint8_t *out, const rb_block *block, const uint8_t *multipliers) {
    const size_t width = block->columns * block->bundle, rest = width % STRIP;
    half_strips job = {.multipliers = multipliers,
                       .data = __builtin_assume_aligned(block->data, 4),
                       .more_rows = block->triangle ? STRIP / block->bundle : 0,
                       .field = block->field};
    /* One call takes all the strips if their heights rise evenly, as they do in every scheme's key. */
    const bool even = !block->triangle || (STRIP % block->bundle == 0 && block->rows == block->columns);
    const size_t step = even ? width - rest : STRIP;
    for (size_t at = 0; at < width - rest; at += step) {
        job.rows = strip_rows(block, at);
        job.out = out + at;
        job.out_end = job.out + step;
        job.data = rb_m4_sum_halves(&job);
    }
    if (rest == 0) return;
    uint8_t last[STRIP] = {0};
    job.rows = strip_rows(block, width - rest);
    job.out = last;
    job.out_end = last + STRIP;
    rb_m4_sum_halves(&job);
    rb_xor(out + width - rest, last, rest);
    rb_wipe(last, sizeof last);
}
