#include "verifier/backend.h"

#ifdef __ARM_ARCH_7EM__
#include "kernels/m4/m4.h"
#define TABLE_AES rb_m4_table_aes
#define SHA256 rb_m4_sha256
#else
#define TABLE_AES rb_table_aes
#define SHA256 rb_portable_sha256
#endif

/* Everything here is public, so one AES with tables serves both purposes. */
static const rb_symmetric symmetric = {
    .aes = &TABLE_AES,
    .public_aes = &TABLE_AES,
    .sha256 = SHA256,
    .sha512 = rb_portable_sha512,
    .keccak = rb_portable_keccak,
};

const rb_backend rb_verifier_backend = {
    .name = "verifier",
    .instruction_set = RB_PORTABLE,
    .symmetric = &symmetric,
    .evaluator = &rb_verifier_evaluator,
    .panel_size = 8192,
    .frugal = true,
};
