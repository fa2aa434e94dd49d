/* The inner loops of ROLLO+. Their data is secret, and their shapes are public. */
#ifndef RB_ROLLO_KERNELS_H
#define RB_ROLLO_KERNELS_H

#include "rollo/table.h"

/* X^degree + 1, and a term for each of one or three taps. The degree is above 64 and odd; taps are below 16.
 */
typedef struct rb_modulus {
    uint8_t degree;
    uint8_t taps[3];
} rb_modulus;

/* Two words: one from each of two rows, or the halves of a carry-less product. */
typedef uint64_t rb_pair __attribute__((vector_size(16), aligned(8), may_alias));

enum { RB_SMALLEST_CONVOLUTION = 6, RB_LARGEST_DIRECT_CONVOLUTION = 8 };

typedef struct rb_rollo_kernels {
    /* Adds each row times `factor` to the same row of `wide`, which has twice the words. */
    void (*scale)(const rb_table *wide, const rb_table *in, const rb_poly *factor);
    /* Overwrites `out` with the residues of the rows of `wide`, and clears those. */
    void (*reduce)(const rb_table *out, const rb_table *wide, const rb_modulus *modulus);
    /* Each table's stride is 64 times the other's words. */
    void (*transpose)(const rb_table *out, const rb_table *in);
    /* Adds the two-word `value` to each row j of `out` for which bit j of `pattern` is set. */
    void (*scatter)(const rb_table *out, const rb_poly *value, const rb_poly *pattern);
    /* out[k] = sum of a[i] b[k - i], for k below 2 * size. The size is 6, 7 or 8 times a power of two, and
     * the scratch has 3 * size pairs. */
    void (*convolve)(rb_pair *out, const uint64_t *a, const uint64_t *b, size_t size, rb_pair *scratch);

    /* Moves the first basis->rows rows of the reduced echelon form of `table` to `basis`, and writes their
     * pivots, one set bit each, to `pivots`. The table ends up zero unless its rank is higher. Rows have two
     * words. */
    void (*echelon)(const rb_table *basis, const rb_table *pivots, const rb_table *table);
    /* Reduces each row modulo the span of such a basis. */
    void (*project)(const rb_table *table, const rb_table *basis, const rb_table *pivots);
    /* Replaces the rows with ones that span those of their combinations whose first `key_words` words are
     * zero. Returns the rank of those words, still secret. Rows have up to 2 * RB_POLY_WORDS words. */
    uint32_t (*eliminate)(const rb_table *table, size_t key_words);
} rb_rollo_kernels;

extern const rb_rollo_kernels rb_rollo_portable, rb_rollo_avx2, rb_rollo_neon;

#endif
