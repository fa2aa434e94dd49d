/* Arithmetic in R, after section 3 of the paper. */
#include "base/bytes.h"
#include "rollo/rollo.h"

static rb_poly multiply_small(const rb_rollo *job, const rb_modulus *modulus, rb_poly a, rb_poly b) {
    uint64_t narrow[RB_POLY_WORDS * RB_ROW_GROUP] = {0}, product[2 * RB_POLY_WORDS * RB_ROW_GROUP] = {0};
    const rb_table one = {narrow, 1, rb_words_for(modulus->degree), RB_ROW_GROUP};
    const rb_table wide = {product, 1, 2 * one.words, RB_ROW_GROUP};
    rb_table_set_row(one, 0, &a);
    job->kernels->scale(&wide, &one, &b);
    job->kernels->reduce(&one, &wide, modulus);
    return rb_table_row(one, 0);
}

static rb_poly square_often(const rb_rollo *job, const rb_modulus *modulus, rb_poly a, size_t times) {
    while (times-- > 0) a = multiply_small(job, modulus, a, a);
    return a;
}

/* Both inversions are Itoh and Tsujii's. They lengthen a product of k successive conjugates to 2k or k + 1,
 * following the bits of the length wanted, from the second highest down. */
static size_t second_highest_bit(size_t length) {
    return (size_t)1 << (30 - __builtin_clz((unsigned)length));
}

rb_poly rb_rollo_invert_in_k(const rb_rollo *job, rb_poly a) {
    const rb_modulus *modulus = job->kem->p_m;
    const size_t wanted = job->m - 1;
    rb_poly run = a;
    for (size_t bit = second_highest_bit(wanted); bit > 0; bit /= 2) {
        run = multiply_small(job, modulus, square_often(job, modulus, run, wanted / (2 * bit)), run);
        if (wanted & bit) run = multiply_small(job, modulus, square_often(job, modulus, run, 1), a);
    }
    return square_often(job, modulus, run, 1);
}

void rb_rollo_scale(const rb_rollo *job, rb_table out, rb_table in, rb_poly factor) {
    job->kernels->scale(&job->wide_rows, &in, &factor);
    job->kernels->reduce(&out, &job->wide_rows, job->kem->p_m);
}

void rb_rollo_add(const rb_rollo *job, rb_low_weight term) {
    for (size_t i = 0; i < term.basis.rows; i++) {
        const rb_poly value = rb_table_row(term.basis, i), pattern = rb_table_row(term.patterns, i);
        job->kernels->scatter(&job->element, &value, &pattern);
    }
}

/* For each term, the rows are multiplied in K and then the columns in L: w (n + m) products, and not n^2. */
void rb_rollo_multiply(rb_rollo *job, rb_low_weight factor) {
    for (size_t i = 0; i < factor.basis.rows && rb_rollo_continues(job); i++) {
        const rb_poly pattern = rb_table_row(factor.patterns, i);
        rb_rollo_scale(job, job->rows, job->element, rb_table_row(factor.basis, i));
        job->kernels->transpose(&job->columns, &job->rows);
        job->kernels->scale(&job->wide_columns, &job->columns, &pattern);
    }
    job->kernels->reduce(&job->columns, &job->wide_columns, job->kem->p_n);
    job->kernels->transpose(&job->element, &job->columns);
}

static size_t convolution_size(size_t n) {
    size_t unit = 1;
    while (unit * RB_LARGEST_DIRECT_CONVOLUTION < n) unit *= 2;
    return rb_max(rb_round_up(n, unit), unit * RB_SMALLEST_CONVOLUTION);
}

/* Two operands of words; a result of twice as many pairs, and scratch of three times as many. */
size_t rb_rollo_convolution_words(size_t n) {
    return (2 + 2 * (2 + 3)) * convolution_size(n);
}

static void fold_powers_of_y(rb_pair *product, const rb_modulus *modulus) {
    const size_t n = modulus->degree;
    for (size_t i = n - 1; i-- > 0;) {
        const rb_pair overflow = product[n + i];
        product[i] ^= overflow;
        for (size_t t = 0; t < sizeof modulus->taps && modulus->taps[t]; t++)
            product[i + modulus->taps[t]] ^= overflow;
    }
}

/* Multiplies job->element by job->conjugate. The first of Karatsuba's steps splits the words of K, so that
 * all the others work on plain arrays. */
static void multiply_fully(rb_rollo *job) {
    /* Which of the two words each part takes. The product of the sums goes in the middle alone. */
    static const struct {
        uint64_t low, high;
    } parts[] = {{UINT64_MAX, 0}, {UINT64_MAX, UINT64_MAX}, {0, UINT64_MAX}};
    const size_t n = job->n, size = convolution_size(n);
    const rb_table x = job->element, y = job->conjugate, wide = job->wide_rows;
    uint64_t *a = job->convolution.data, *b = a + size;
    rb_pair *product = (rb_pair *)(b + size);

    for (size_t part = 0; part < 3 && rb_rollo_continues(job); part++) {
        const uint64_t low = parts[part].low, high = parts[part].high;
        for (size_t i = 0; i < n; i++) {
            a[i] = (rb_plane(x, 0)[i] & low) ^ (rb_plane(x, 1)[i] & high);
            b[i] = (rb_plane(y, 0)[i] & low) ^ (rb_plane(y, 1)[i] & high);
        }
        job->kernels->convolve(product, a, b, size, product + 2 * size);
        fold_powers_of_y(product, job->kem->p_n);
        for (size_t i = 0; i < n; i++) {
            rb_plane(wide, 1)[i] ^= product[i][0];
            rb_plane(wide, 2)[i] ^= product[i][1];
            if (part == 1) continue;
            rb_plane(wide, part)[i] ^= product[i][0];
            rb_plane(wide, part + 1)[i] ^= product[i][1];
        }
    }
    job->kernels->reduce(&x, &wide, job->kem->p_m);
}

/* Fills job->powers with 1, g, g^2, ..., doubling their number at each step. */
static void list_powers(const rb_rollo *job, rb_poly g) {
    const rb_modulus *modulus = job->kem->p_n;
    rb_poly power = {{1}};
    for (size_t i = 0; i < RB_ROW_GROUP; i++) {
        rb_table_set_row(job->powers, i, &power);
        power = multiply_small(job, modulus, power, g);
    }
    for (size_t known = RB_ROW_GROUP; known < job->n; known *= 2) {
        const rb_table from =
            rb_first_rows(job->powers, rb_round_up(rb_min(known, job->n - known), RB_ROW_GROUP));
        rb_table to = from;
        to.data += known;
        job->kernels->scale(&job->wide_powers, &from, &power);
        job->kernels->reduce(&to, &job->wide_powers, modulus);
        power = square_often(job, modulus, power, 1);
    }
}

/* Raises job->element to the power 2^(mk). That fixes K, so it only substitutes a public element of L for y.
 * Four rows of the result are made at a time, by sorting the input's rows into 16 sums. `out` may be the
 * input. */
static void apply_frobenius(const rb_rollo *job, rb_table out, size_t k) {
    const rb_poly y = {{2}};
    const size_t n = job->n;
    list_powers(job, square_often(job, job->kem->p_n, y, job->m * k % n));

    rb_pair *in = (rb_pair *)(job->convolution.data + 2 * convolution_size(n));
    for (size_t j = 0; j < n; j++)
        in[j] = (rb_pair){rb_plane(job->element, 0)[j], rb_plane(job->element, 1)[j]};
    for (size_t first = 0; first < n; first += 4) {
        const uint64_t *powers = rb_plane(job->powers, first / 64);
        rb_pair sums[16] = {{0}};
        for (size_t j = 0; j < n; j++) sums[powers[j] >> first % 64 & 15] ^= in[j];
#pragma GCC unroll 4
        for (size_t bit = 4; bit-- > 0;) {
            rb_pair row = {0};
#pragma GCC unroll 8
            for (size_t i = 0; i < 1u << bit; i++) {
                row ^= sums[(1u << bit) + i];
                sums[i] ^= sums[(1u << bit) + i];
            }
            rb_plane(out, 0)[first + bit] = row[0];
            rb_plane(out, 1)[first + bit] = row[1];
        }
    }
}

/* u is the product of the value's n - 1 other conjugates, so u * value is its norm. Wherever the value itself
 * is a factor, the product is a low-weight one. */
rb_poly rb_rollo_invert(rb_rollo *job, rb_low_weight value) {
    const size_t wanted = job->n - 1;
    rb_rollo_add(job, value);
    for (size_t bit = second_highest_bit(wanted); bit > 0 && !job->cancelled; bit /= 2) {
        const size_t length = wanted / (2 * bit);
        apply_frobenius(job, length == 1 ? job->element : job->conjugate, length);
        if (length == 1)
            rb_rollo_multiply(job, value);
        else
            multiply_fully(job);
        if (wanted & bit) {
            apply_frobenius(job, job->element, 1);
            rb_rollo_multiply(job, value);
        }
    }
    apply_frobenius(job, job->element, 1);
    rb_table_copy(job->conjugate, job->element);
    rb_rollo_multiply(job, value);
    const rb_poly norm = rb_table_row(job->element, 0);
    rb_table_copy(job->element, job->conjugate);
    return norm;
}
