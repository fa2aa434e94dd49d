/* The decoder RSR+: the error's support E is the intersection of S / F_i over the key's basis F, where S is
 * the syndrome's support. Every step runs whatever the tests give.
 *
 * Each intersection is Zassenhaus's, on the rows (s | 0) and (F_i u | u). As S is the same every time and
 * already in echelon form, its rows only have to be applied, and only F_0 is ever inverted. */
#include "base/bytes.h"
#include "rollo/rollo.h"

static rb_table left(rb_table table) {
    return rb_planes(table, 0, RB_K_WORDS);
}

static rb_table right(rb_table table) {
    return rb_planes(table, RB_K_WORDS, RB_K_WORDS);
}

/* Puts a basis of the rows' span, and its pivots, side by side in `out`. The mask says whether they fitted.
 */
static uint32_t find_basis(const rb_rollo *job, rb_table out, rb_table rows) {
    const rb_table basis = left(out), pivots = right(out);
    job->kernels->echelon(&basis, &pivots, &rows);
    return ~rb_table_nonzero(rows);
}

uint32_t rb_rollo_decode(rb_rollo *job) {
    const rb_table space = left(job->syndrome_space), pivots = right(job->syndrome_space);
    const rb_table images = left(job->candidates), sources = right(job->candidates);
    uint32_t accepted = find_basis(job, job->syndrome_space, job->element);

    rb_rollo_scale(job, sources, space, rb_rollo_invert_in_k(job, rb_table_row(job->basis, 0)));
    for (size_t i = 1; i < job->basis.rows && rb_rollo_continues(job); i++) {
        rb_rollo_scale(job, images, sources, rb_table_row(job->basis, i));
        job->kernels->project(&images, &space, &pivots);
        job->kernels->eliminate(&job->candidates, RB_K_WORDS);
    }

    accepted &= find_basis(job, job->canonical, sources);
    rb_table last = rb_first_rows(left(job->canonical), 1);
    last.data += job->canonical.rows - 1;
    return accepted & rb_table_nonzero(last);
}
