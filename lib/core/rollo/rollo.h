/* What the parts of ROLLO+ share. docs/kem.md defines the scheme and its bytes.
 *
 * K = GF(2)[x]/P_m, L = GF(2)[y]/P_n and R = K[y]/P_n are fields. An element of R is an n by m bit matrix:
 * its rows are n elements of K, and its columns m elements of L. */
#ifndef RB_ROLLO_ROLLO_H
#define RB_ROLLO_ROLLO_H

#include "rainbow/kem.h"
#include "rollo/kernels.h"

enum { RB_K_WORDS = 2 }; /* in every set */

struct rb_kem {
    const char *name;
    const rb_modulus *p_n, *p_m;
    uint8_t d, r; /* the weights of the secret key and of the error */
};

/* The element of R that is the sum of basis[i] * patterns[i], with the basis in K and the patterns in L. */
typedef struct rb_low_weight {
    rb_table basis, patterns;
} rb_low_weight;

/* One call, and its tables in the working memory. They start zeroed, and are absent if the call needs none.
 */
typedef struct rb_rollo {
    const rb_context *context;
    const rb_kem *kem;
    const rb_rollo_kernels *kernels;
    size_t n, m;
    bool cancelled; /* once set, long loops end early and their results are worthless */

    rb_table element;                 /* of R: what the call works on */
    rb_table basis;                   /* of the secret support */
    rb_table patterns;                /* A and A' side by side */
    rb_table copy;                    /* of either, for finding its rank */
    rb_table canonical;               /* the error's canonical basis, and beside it the pivots */
    uint8_t *packed;                  /* a random draw, or what is hashed */
    rb_table rows, columns;           /* a term of a low-weight product */
    rb_table wide_rows, wide_columns; /* unreduced products, and zero between uses */

    /* Key generation. */
    rb_table conjugate;
    rb_table powers, wide_powers; /* in L: the images of 1, y, y^2, ... under a Frobenius map */
    rb_table convolution;         /* one plane: the operands, result and scratch of a full product */

    /* Decapsulation. */
    rb_table syndrome_space; /* a basis, and beside it the pivots */
    rb_table candidates;     /* images modulo that space, and beside them their sources */
} rb_rollo;

/* ring.c */

rb_poly rb_rollo_invert_in_k(const rb_rollo *job, rb_poly a);
/* Multiplies every row by an element of K. `out` may be `in`. */
void rb_rollo_scale(const rb_rollo *job, rb_table out, rb_table in, rb_poly factor);
/* These three work on job->element. */
void rb_rollo_add(const rb_rollo *job, rb_low_weight term);
void rb_rollo_multiply(rb_rollo *job, rb_low_weight factor);
/* Takes a zero element to u, and returns the element N of K for which the inverse of `value` is u / N. */
rb_poly rb_rollo_invert(rb_rollo *job, rb_low_weight value);
size_t rb_rollo_convolution_words(size_t n);

/* decoder.c */

/* Finds the error's support, as job->canonical, from the syndrome in job->element and the key's job->basis.
 * Returns a mask, still secret: all ones if the ciphertext is accepted. */
uint32_t rb_rollo_decode(rb_rollo *job);

/* Lets the caller show progress or cancel. */
static inline bool rb_rollo_continues(rb_rollo *job) {
    const rb_context *context = job->context;
    if (!job->cancelled && context->progress && !context->progress(context->user)) job->cancelled = true;
    return !job->cancelled;
}

#endif
