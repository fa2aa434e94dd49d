/* The neon kernels as x86 code, which valgrind and the sanitizers can watch. Arm's AES and SHA-256 are left
 * out. */
#include "kernels/neon/neon.h"
#include "kernels/simd/simd.h"

#define rb_neon_symmetric rb_portable_symmetric
#define __asm__(...) /* names an Arm register class */
#include "kernels/neon/backend.c"
