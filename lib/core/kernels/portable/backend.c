#include "kernels/portable/portable.h"

const rb_symmetric rb_portable_symmetric = {
    .aes = &rb_portable_aes,
    .public_aes = &rb_table_aes,
    .sha256 = rb_portable_sha256,
    .sha512 = rb_portable_sha512,
    .keccak = rb_portable_keccak,
};

const rb_backend rb_backend_portable = {
    .name = "portable",
    .instruction_set = RB_PORTABLE,
    .symmetric = &rb_portable_symmetric,
    .evaluator = &rb_generic_evaluator,
    .panel_size = 8192,
    .product_width = 256,
    .multiplier_size = rb_portable_multiplier_size,
    .expand = rb_portable_expand,
    .sum_rows = rb_portable_sum_rows,
    .solve_scratch_size = rb_portable_solve_scratch_size,
    .solve = rb_portable_solve,
};
