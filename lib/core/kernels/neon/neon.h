#ifndef RB_KERNELS_NEON_NEON_H
#define RB_KERNELS_NEON_NEON_H

#include "kernels/backend.h"

/* Needs Arm's AES, PMULL and SHA-256 instructions. */
extern const rb_backend rb_backend_neon;
extern const rb_symmetric rb_neon_symmetric;

#endif
