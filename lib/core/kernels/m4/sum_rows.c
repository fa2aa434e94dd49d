/* Products of scalars and blocks in the specifications' own layout, cut into the strips of strips.S. */
#include "kernels/m4/m4.h"

_Static_assert(RB_T16 == 0 && RB_D16 == 1 && RB_T256 == 2 && RB_A256 == 3, "the assembly picks by number");

enum { STRIP = 8, WINDOW_ROWS = 8 };

/* Adds to the bytes from `out` to `out_end`, a whole number of strips. The assembly reads these in order. */
typedef struct rb_m4_strips {
    size_t rows;
    const uint8_t *data, *multipliers;
    size_t stride; /* from the first row to the second */
    uint32_t field;
    uint8_t *out, *out_end;
    ptrdiff_t growth; /* of the stride, from row to row */
    rb_m4_strips_kernel *kernel;
} strips;

rb_m4_strips_kernel rb_m4_sum_strips;

void rb_m4_expand(uint8_t *multipliers, rb_field field, const uint8_t *vector, size_t count) {
    uint32_t *const windows = __builtin_assume_aligned(multipliers, 4);
    uint32_t low = 0, high = 0;
    if (!rb_is_nibbles(field)) {
        while (count-- > 0) {
            const uint32_t scalar = vector[count];
            windows[2 * count] = low = low >> 4 | scalar << 28;
            windows[2 * count + 1] = high = high >> 4 | scalar >> 4 << 28;
        }
        return;
    }
    if (count % 2 != 0) windows[2 * count - 2] = low = (uint32_t)vector[count / 2] << 28;
    for (size_t pair = count / 2; pair-- > 0;) {
        const uint32_t scalars = vector[pair];
        windows[4 * pair + 2] = low = low >> 4 | scalars >> 4 << 28;
        windows[4 * pair] = low = low >> 4 | scalars << 28;
    }
}

/* The last few bytes of a run, by a strip that overlaps the one before. */
static void sum_last_bytes(strips job, size_t size) {
    uint8_t sums[STRIP] = {0}, *const out = job.out_end;
    job.data += (job.out_end - job.out) - (ptrdiff_t)(STRIP - size);
    job.out = sums;
    job.out_end = sums + STRIP;
    job.kernel(&job);
    rb_xor(out, sums + STRIP - size, size);
    rb_wipe(sums, sizeof sums);
}

/* A run that is narrower than a strip, by padded copies. */
static void sum_narrow(strips job, size_t size) {
    struct {
        uint8_t rows[WINDOW_ROWS][STRIP], sums[STRIP];
    } copy = {0};
    strips part = {0, copy.rows[0], job.multipliers, STRIP, job.field, copy.sums, copy.sums + STRIP, 0, NULL};
    for (; job.rows > 0; job.rows -= part.rows, part.multipliers += part.rows * RB_M4_MULTIPLIER) {
        part.rows = rb_min(WINDOW_ROWS, job.rows);
        for (size_t i = 0; i < part.rows; i++, job.data += job.stride, job.stride += (size_t)job.growth)
            rb_copy(copy.rows[i], job.data, size);
        job.kernel(&part);
    }
    rb_xor(job.out, copy.sums, size);
    rb_wipe(&copy, sizeof copy);
}

/* Sums a run of bytes that each of the job's rows has, and steps past it. */
static inline void sum_run(strips *job, size_t size) {
    job->out_end = job->out + size / STRIP * STRIP;
    if (size >= STRIP) job->kernel(job);
    if (size % STRIP != 0) (size > STRIP ? sum_last_bytes : sum_narrow)(*job, size % STRIP);
    job->out += size;
    job->data += size;
}

void rb_m4_sum_rows_by(uint8_t *out, const rb_block *block, const uint8_t *multipliers,
                       rb_m4_strips_kernel *kernel) {
    const size_t bundle = block->bundle, rows = block->rows;
    size_t rest = block->columns * bundle;
    strips job = {rows, block->data, multipliers, rest, block->field, out, NULL, 0, kernel};
    if (block->triangle) {
        job.stride -= bundle;
        job.growth = -(ptrdiff_t)bundle;
        for (job.rows = 1; job.rows < rows; job.rows++, rest -= bundle) sum_run(&job, bundle);
    }
    sum_run(&job, rest);
}

void rb_m4_sum_rows(uint8_t *out, const rb_block *block, const uint8_t *multipliers) {
    rb_m4_sum_rows_by(out, block, multipliers, rb_m4_sum_strips);
}
