/* The m4 back end's inner loop, keeping the AES engine at work: eight rows take longer than one block. */
#include "board/engine.inc"

#define SUM_STRIPS engine_sum_strips
#define BETWEEN_WINDOWS board_aes_collect r0, r1, r3
#include "kernels/m4/strips.S"
