/* Vectors of 32 bytes, with the Galois field instructions. */
#ifndef RB_KERNELS_GFNI_VECTOR_H
#define RB_KERNELS_GFNI_VECTOR_H

#include "kernels/avx2/vector.h"

/* Multiplies each byte by the bit matrix in its word of `matrices`. */
INLINE vec vec_affine(vec bytes, vec matrices) {
    return _mm256_gf2p8affine_epi64_epi8(bytes, matrices, 0);
}

INLINE vec vec_aes_product(vec a, vec b) {
    return _mm256_gf2p8mul_epi8(a, b);
}

INLINE vec vec_affine_of_inverse(vec bytes, vec matrices) {
    return _mm256_gf2p8affineinv_epi64_epi8(bytes, matrices, 0);
}

#endif
