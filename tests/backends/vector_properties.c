#include "backends/checks.h"

#include <stdlib.h>

static const rb_backend *const portable = &rb_backend_portable;

static rb_field begin(uint32_t seed) {
    srandom(seed + 1);
    return (rb_field)(seed % 4);
}

static size_t between(size_t least, size_t most) {
    return least + (size_t)random() % (most - least + 1);
}

/* Ends where its allocation does, at any alignment. */
static uint8_t *random_bytes(size_t size) {
    const size_t offset = between(0, RB_ALIGNMENT - 1);
    uint8_t *bytes = trial_memory(offset + size) + offset;
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random();
    return bytes;
}

static void add_portably(uint8_t *out, const rb_block *block, const uint8_t *scalars) {
    uint8_t *multipliers = trial_memory(block->rows * portable->multiplier_size(block->field, RB_SECRET));
    portable->expand(multipliers, block->field, RB_SECRET, scalars, block->rows);
    portable->sum_rows(out, block, multipliers);
}

/* As in key generation, each output lies just before its input. */
static bool long_transform_holds(const rb_backend *backend, uint32_t seed) {
    const rb_field field = begin(seed);
    rb_block matrix = {NULL, between(14, seed % 3 ? 70 : 170), 1, between(14, 50), false, field, RB_SECRET};
    matrix.data = random_bytes(matrix.rows * matrix.bundle);
    const size_t count = between(15, seed % 5 ? 130 : 300),
                 stride = matrix.bundle + rb_packed_size(field, matrix.rows);
    uint8_t *expected = random_bytes(count * stride),
            *found = memcpy(random_bytes(count * stride), expected, count * stride);
    for (size_t k = 0; k < count; k++)
        add_portably(expected + k * stride, &matrix, expected + k * stride + matrix.bundle);
    backend->transform(found, stride, found + matrix.bundle, stride, count, &matrix);
    return memcmp(expected, found, count * stride) == 0;
}

static bool product_in_pairs_holds(const rb_backend *backend, uint32_t seed) {
    const rb_field field = begin(seed) % 2 ? RB_T16 : RB_D16;
    const size_t row_pairs = between(1, 70), output_pairs = between(1, 5),
                 size = between(1, seed % 3 ? 256 : 40);
    const size_t stride = row_pairs * backend->multiplier_size(field, RB_SECRET),
                 total = 2 * output_pairs * size;
    uint8_t *rows = random_bytes(2 * row_pairs * size), *multipliers = trial_memory(output_pairs * stride);
    uint8_t *expected = memset(random_bytes(total), 0, total), *found = memset(random_bytes(total), 0, total);
    const rb_block plain = {rows, 2 * row_pairs, 1, size, false, field, RB_SECRET};
    const rb_block paired = {rows, row_pairs, 2, size, false, field, RB_SECRET};
    for (size_t k = 0; k < output_pairs; k++) {
        const uint8_t *first = random_bytes(row_pairs), *second = random_bytes(row_pairs);
        add_portably(expected + 2 * k * size, &plain, first);
        add_portably(expected + (2 * k + 1) * size, &plain, second);
        backend->expand_pairs(multipliers + k * stride, field, first, second, row_pairs);
    }
    backend->exchange_nibbles(rows, row_pairs, size);
    backend->product(found, output_pairs, &paired, multipliers, stride);
    backend->exchange_nibbles(found, output_pairs, size);
    return memcmp(expected, found, total) == 0;
}

/* Sizes that no set has yet, with a planted solution. */
static bool solve_of_any_size_holds(const rb_backend *backend, uint32_t seed) {
    const rb_field field = begin(seed);
    const size_t size = between(24, RB_MAX_UNKNOWNS) & ~(size_t)rb_is_nibbles(field),
                 bundle = rb_packed_size(field, size);
    const rb_block matrix = {random_bytes(size * bundle), size, 1, bundle, false, field, RB_SECRET};
    uint8_t *planted = random_bytes(bundle), *found = random_bytes(bundle),
            *right = memset(random_bytes(bundle), 0, bundle);
    add_portably(right, &matrix, planted);
    const rb_system system = {matrix.data, right, size, field, !rb_is_nibbles(field) && seed % 3 == 0};
    const uint32_t regular = portable->solve(random_bytes(bundle), &system,
                                             trial_memory(portable->solve_scratch_size(field, size)));
    return backend->solve(found, &system, trial_memory(backend->solve_scratch_size(field, size))) ==
               regular &&
           (!regular || memcmp(found, planted, bundle) == 0);
}

const kernel_property vector_properties[] = {
    {"long transform", long_transform_holds},
    {"product in pairs", product_in_pairs_holds},
    {"solve of any size", solve_of_any_size_holds},
    {NULL, NULL},
};
