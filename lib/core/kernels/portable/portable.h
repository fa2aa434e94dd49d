/* The portable kernels, for other back ends to fall back on. */
#ifndef RB_KERNELS_PORTABLE_PORTABLE_H
#define RB_KERNELS_PORTABLE_PORTABLE_H

#include "kernels/backend.h"

/* out += scalar * in, for `size` bytes, given the scalar's rb_multiples. */
void rb_portable_add_multiple(uint8_t *out, const uint8_t *in, size_t size, rb_field field,
                              const uint8_t multiples[8]);

size_t rb_portable_multiplier_size(rb_field field, rb_form form);
void rb_portable_expand(uint8_t *multipliers, rb_field field, rb_form form, const uint8_t *vector,
                        size_t count);
void rb_portable_sum_rows(uint8_t *out, const rb_block *block, const uint8_t *multipliers);
size_t rb_portable_solve_scratch_size(rb_field field, size_t size);
uint32_t rb_portable_solve(uint8_t *unknowns, const rb_system *system, void *scratch);

/* Each of `count` rows gains the pivot row times its own element in `column`, from byte `first` to its end.
 * The count is not 0, and `first` and `stride` are whole words. */
typedef struct rb_row_update {
    uint8_t *rows;
    size_t count, stride, column;
    const uint8_t *pivot;
    size_t first;
    rb_field field;
} rb_row_update;

/* rb_portable_solve with another inner loop. */
uint32_t rb_solve_by_rows(uint8_t *unknowns, const rb_system *system, void *scratch,
                          void (*update)(const rb_row_update *));

#endif
