/* transform. For a few inputs, their elements become the multipliers. Many inputs are transposed instead, so
 * that a vector holds one byte from each, and the matrix is made into multipliers just once. */
#ifndef RB_KERNELS_SIMD_TRANSFORM_H
#define RB_KERNELS_SIMD_TRANSFORM_H

/* A part of the matrix takes up to PART_INPUT bytes of each input to up to LANE bytes of its output. */
enum { PART_INPUT = 64, BATCH_WIDTH = TILE_VECTORS * VECTOR };

typedef struct strided {
    uint8_t *out;
    const uint8_t *in;
    size_t out_stride, in_stride, count;
} strided;

static void transform_each(strided all, const rb_block *matrix, expander *work) {
    _Alignas(RB_ALIGNMENT) uint8_t multipliers[VECTOR * MULTIPLIER];
    rb_block piece = *matrix;
    for (size_t k = 0; k < all.count; k++, all.in += all.in_stride, all.out += all.out_stride) {
        for (size_t i = 0; i < matrix->rows; i += VECTOR) {
            piece.data = matrix->data + i * matrix->bundle;
            piece.rows = rb_min(VECTOR, matrix->rows - i);
            expand_elements(multipliers, work, piece.field, all.in + rb_packed_size(piece.field, i),
                            matrix->rows - i);
            sum_rows(all.out, &piece, multipliers);
        }
    }
    rb_wipe(multipliers, sizeof multipliers);
}

/* Row i of `rows` gets byte i of VECTOR inputs, for LANE rows. */
static void transpose_in(uint8_t *rows, size_t width, const uint8_t *in, size_t stride) {
    vec bytes[LANE];
    UNROLLED for (size_t k = 0; k < LANE; k++) bytes[k] = vec_load_lanes(in + k * stride, LANE * stride);
    transpose(bytes, LANE);
    UNROLLED for (size_t i = 0; i < LANE; i++) vec_store(rows + i * width, bytes[i]);
}

/* The reverse, adding to all but the first `skipped` outputs. */
static void transpose_out(uint8_t *out, size_t stride, const uint8_t *rows, size_t width, size_t skipped) {
    vec bytes[LANE];
    UNROLLED for (size_t i = 0; i < LANE; i++) bytes[i] =
        vec_load(rows + i * width) & vec_load(mask_without(skipped));
    transpose(bytes, LANE);
    UNROLLED for (size_t k = 0; k < LANE; k++, out += stride)
        vec_store_lanes(out, LANE * stride, bytes[k] ^ vec_load_lanes(out, LANE * stride));
}

typedef struct part {
    size_t in_size, out_size;
    _Alignas(RB_ALIGNMENT) uint8_t inputs[PART_INPUT * BATCH_WIDTH], outputs[LANE * BATCH_WIDTH];
    uint8_t multipliers[LANE * PART_INPUT * MULTIPLIER];
} part;

/* The part's output is the end of the LANE bytes at `all.out`. A last group of inputs that is not full moves
 * back over those before it. */
static void transform_part(strided all, part *self) {
    for (size_t first = 0; first < all.count; first += BATCH_WIDTH) {
        const size_t width = rb_min(BATCH_WIDTH, rb_round_up(all.count - first, VECTOR));
        for (size_t at = 0; at < width; at += VECTOR) {
            const uint8_t *in = all.in + rb_min(first + at, all.count - VECTOR) * all.in_stride;
            for (size_t next = 0; next < self->in_size; next += LANE) {
                const size_t i = rb_min(next, self->in_size - LANE);
                transpose_in(self->inputs + i * width + at, width, in + i, all.in_stride);
            }
        }
        memset(self->outputs, 0, LANE * width);
        const rb_block inputs = {.data = self->inputs, .rows = self->in_size, .columns = 1, .bundle = width};
        product(self->outputs + (LANE - self->out_size) * width, self->out_size, &inputs, self->multipliers,
                self->in_size * MULTIPLIER);
        for (size_t at = 0; at < width; at += VECTOR) {
            const size_t k = rb_min(first + at, all.count - VECTOR);
            transpose_out(all.out + k * all.out_stride, all.out_stride, self->outputs + at, width,
                          first + at - k);
        }
    }
}

static void load_part(part *self, const rb_block *matrix, size_t in_offset, size_t out_offset,
                      expander *work) {
    const size_t per_byte = rb_is_nibbles(matrix->field) ? 2 : 1, bundle = matrix->bundle;
    const uint8_t *column = matrix->data + in_offset * per_byte * bundle + out_offset;
    const uint8_t *const end = matrix->data + matrix->rows * bundle;
    for (size_t i = 0; i < self->in_size; i++, column += per_byte * bundle) {
        const uint8_t *second = column + (per_byte - 1) * bundle;
        const vec low = load_up_to(work, column, (size_t)(end - column)),
                  high = load_up_to(work, second, (size_t)(end - second));
        expand_vector(self->multipliers + i * MULTIPLIER, self->in_size * MULTIPLIER, work, low, high,
                      self->out_size);
    }
}

/* Not inlined, so that the other path does without its stack. */
__attribute__((noinline)) static void transform_transposed(strided all, const rb_block *matrix,
                                                           expander *work) {
    const size_t in_size = rb_packed_size(matrix->field, matrix->rows);
    part self;
    for (size_t out = 0; out < matrix->bundle; out += LANE) {
        self.out_size = rb_min(LANE, matrix->bundle - out);
        for (size_t in = 0; in < in_size; in += self.in_size) {
            self.in_size = next_piece(in_size - in, PART_INPUT, LANE);
            load_part(&self, matrix, in, out, work);
            transform_part((strided){all.out + (out + self.out_size - LANE), all.in + in, all.out_stride,
                                     all.in_stride, all.count},
                           &self);
        }
    }
    rb_wipe(&self, offsetof(part, multipliers) + LANE * rb_min(in_size, PART_INPUT) * MULTIPLIER);
}

static void transform(uint8_t *out, size_t out_stride, const uint8_t *in, size_t in_stride, size_t count,
                      const rb_block *matrix) {
    const strided all = {out, in, out_stride, in_stride, count};
    const size_t per_byte = rb_is_nibbles(matrix->field) ? 2 : 1;
    expander work;
    expander_start(&work, matrix->field);
    if (count >= rb_max(VECTOR, matrix->bundle) && matrix->bundle >= LANE &&
        matrix->rows >= per_byte * LANE && matrix->rows % per_byte == 0)
        transform_transposed(all, matrix, &work);
    else
        transform_each(all, matrix, &work);
    rb_wipe(&work.buffers, sizeof work.buffers);
}

#endif
