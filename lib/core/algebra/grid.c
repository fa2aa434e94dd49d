#include "algebra/grid.h"

static inline __attribute__((always_inline)) void move_each(void (*move)(uint8_t *, const uint8_t *, size_t),
                                                            uint8_t *to, ptrdiff_t to_pitch,
                                                            const uint8_t *from, ptrdiff_t from_pitch,
                                                            size_t count, size_t size) {
    /* With a constant size, the commonest bundle takes no inner loop. */
    enum { COMMON = 2 * sizeof(rb_chunk) };
    if (size == COMMON)
        for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
            move(to + i * to_pitch, from + i * from_pitch, COMMON);
    else
        for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) move(to + i * to_pitch, from + i * from_pitch, size);
}

void rb_copy_bundles(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t from_pitch, size_t count,
                     size_t size) {
    if (to_pitch == (ptrdiff_t)size && from_pitch == to_pitch)
        memcpy(to, from, count * size);
    else
        move_each(rb_copy, to, to_pitch, from, from_pitch, count, size);
}

void rb_add_bundles(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t from_pitch, size_t count,
                    size_t size) {
    move_each(rb_xor, to, to_pitch, from, from_pitch, count, size);
}

typedef struct load {
    rb_grid to;
    rb_slice slice;
} load;

static void load_row(rb_run *run, const void *user, const rb_block *piece, size_t row, size_t column) {
    (void)run;
    const load *self = user;
    rb_copy_bundles(rb_grid_at(&self->to, row, column), self->to.pitch, piece->data + self->slice.offset,
                    (ptrdiff_t)piece->bundle, piece->columns, self->slice.size);
}

void rb_load(rb_run *run, rb_grid to, rb_source *source, const rb_block *shape, rb_slice slice) {
    if (slice.size == shape->bundle && to.pitch == (ptrdiff_t)slice.size &&
        to.row_step == rb_grid_of(NULL, shape, slice.size).row_step)
        rb_read(run, to.data, rb_block_size(shape), source);
    else
        rb_scan_rows(run, source, shape, load_row, &(load){to, slice});
}

typedef struct transform {
    rb_grid to;
    rb_matrix matrix;
} transform;

static void transform_panel(rb_run *run, const void *user, const rb_block *piece, size_t row, size_t column) {
    const transform *self = user;
    rb_transform(run, rb_grid_at(&self->to, row, column), (size_t)self->to.pitch, self->matrix, piece->data,
                 piece->bundle, rb_block_bundles(piece));
}

void rb_add_transformed(rb_run *run, rb_grid to, rb_matrix matrix, rb_source *source, const rb_block *shape) {
    rb_scan(run, source, shape, transform_panel, &(transform){to, matrix});
}

void rb_load_into_whole_map(rb_run *run, uint8_t *map, rb_source *source, rb_part_name name) {
    const rb_block whole = rb_whole_map(run->set);
    const rb_part part = rb_key_part(run->set, name);
    if (rb_block_size(&part.shape) == 0) return;
    const rb_grid layer = rb_grid_of(map + part.layer * rb_group_bytes(run->set, RB_A), &whole, whole.bundle);
    rb_load(run, rb_grid_within(layer, part.row, part.column), source, &part.shape,
            (rb_slice){0, part.shape.bundle});
}

size_t rb_widest_slice(const rb_run *run, size_t bundles, size_t bundle) {
    enum { UNIT = 8 }; /* the Cortex-M4's kernels take two words at a time */
    const size_t fitting = rb_room(run, bundles * UNIT, bundles * bundle, RB_LEAST_PANEL) / bundles;
    return fitting < bundle ? fitting / UNIT * UNIT : bundle;
}
