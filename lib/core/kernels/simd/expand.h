/* Making multipliers, a vector's worth of scalars at a time. */
#ifndef RB_KERNELS_SIMD_EXPAND_H
#define RB_KERNELS_SIMD_EXPAND_H

/* Transposes each lane of 8 or 16 vectors: afterwards they hold all the first bytes, all the second, ... */
INLINE void transpose(vec *vectors, size_t count) {
    UNROLLED for (size_t done = 1; done < count; done *= 2) {
        vec zipped[LANE];
        UNROLLED for (size_t i = 0; i < count / 2; i++) {
            zipped[2 * i] = vec_zip_low(vectors[i], vectors[i + count / 2]);
            zipped[2 * i + 1] = vec_zip_high(vectors[i], vectors[i + count / 2]);
        }
        UNROLLED for (size_t i = 0; i < count; i++) vectors[i] = zipped[i];
    }
}

/* Swaps the high nibbles of `a` with the low nibbles of `b`. */
INLINE void exchange(vec *a, vec *b) {
    const vec difference = vec_high_nibbles(*a) ^ vec_low_nibbles(*b);
    *a ^= vec_shift_up(difference);
    *b ^= difference;
}

typedef struct expander {
    /* Secret, so the owner wipes them. */
    struct {
        uint8_t images[8 * VECTOR], padded[VECTOR];
    } buffers;
    uint8_t basis[8][MULTIPLIER]; /* times the element that each bit of a byte stands for */
} expander;

static void expander_start(expander *self, rb_field field) {
    for (size_t bit = 0; bit < 8; bit++) {
        const uint64_t nibble_images = rb_basis_products[field][bit % 4];
        rb_store64(self->buffers.images + 8 * bit, rb_is_nibbles(field) ? nibble_images | nibble_images << 36
                                                                        : rb_basis_products[field][bit]);
    }
    write_multipliers(self->basis[0], MULTIPLIER, self->buffers.images, 8);
}

/* Starts with the first `size` bytes, or is filled by them. */
INLINE vec load_up_to(expander *self, const uint8_t *from, size_t size) {
    if (size >= VECTOR) return vec_load(from);
    vec_store(self->buffers.padded, vec_of_byte(0));
    return vec_load(memcpy(self->buffers.padded, from, size));
}

/* Multiplier i, of up to VECTOR, takes a byte to its low nibble times low[i] plus its high one times high[i].
 * In a field of 256 elements, `low` and `high` are the same. */
static void expand_vector(uint8_t *out, size_t step, expander *self, vec low, vec high, size_t count) {
    const operand halves[2] = {operand_of(low), operand_of(high)};
    vec images[8];
    UNROLLED for (size_t bit = 0; bit < 8; bit++) images[bit] =
        times(factor_at(self->basis[bit]), halves[bit / 4]);
    transpose(images, 8);
    UNROLLED for (size_t i = 0; i < 8; i++)
        vec_store_lanes(self->buffers.images + i * LANE, 8 * LANE, images[i]);
    write_multipliers(out, step, self->buffers.images, rb_min(count, VECTOR));
}

/* The multipliers of up to VECTOR packed elements. */
INLINE void expand_elements(uint8_t *out, expander *self, rb_field field, const uint8_t *elements,
                            size_t count) {
    const vec packed = load_up_to(self, elements, rb_packed_size(field, count));
    const vec scalars = rb_is_nibbles(field) ? vec_spread_nibbles(packed) : packed;
    expand_vector(out, MULTIPLIER, self, scalars, rb_is_nibbles(field) ? vec_shift_up(scalars) : scalars,
                  count);
}

static size_t multiplier_size(rb_field field, rb_form form) {
    (void)field, (void)form;
    return MULTIPLIER;
}

static void expand(uint8_t *multipliers, rb_field field, rb_form form, const uint8_t *vector, size_t count) {
    (void)form;
    expander work;
    expander_start(&work, field);
    for (size_t i = 0; i < count; i += VECTOR)
        expand_elements(multipliers + i * MULTIPLIER, &work, field, vector + rb_packed_size(field, i),
                        count - i);
    rb_wipe(&work.buffers, sizeof work.buffers);
}

static void expand_pairs(uint8_t *multipliers, rb_field field, const uint8_t *first, const uint8_t *second,
                         size_t size) {
    expander work;
    expander_start(&work, field);
    for (size_t i = 0; i < size; i += VECTOR) {
        vec low = load_up_to(&work, first + i, size - i), high = load_up_to(&work, second + i, size - i);
        exchange(&low, &high);
        expand_vector(multipliers + i * MULTIPLIER, MULTIPLIER, &work, low, high, size - i);
    }
    rb_wipe(&work.buffers, sizeof work.buffers);
}

#endif
