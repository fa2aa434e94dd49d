/* void rb_m4_sum_strips(const strips *job); see sum_rows.c. The twin is rb_portable_sum_rows.
 *
 * A strip is two words wide. A pass walks down it with four bits of each row's scalar, in 14 cycles a row, and
 * the accumulators are multiplied by their bits' values only at the end. The larger fields take two passes.
 *
 *   r0, r1    the row's two words; scratch between passes
 *   r2        the row            r12  bytes to the next row
 *   r3        the window         lr   the next window's address; in a triangle, how r12 changes
 *   r4-r7     the first word's accumulators, for bits 0 to 3;  r8-r11  the second word's */
#include "base/thumb.inc"

/* A file that includes this one makes a variant, with other work after every eight rows. That work may use r0,
 * r1, r3 and the flags. */
#ifndef SUM_STRIPS
#define SUM_STRIPS rb_m4_sum_strips
#define BETWEEN_WINDOWS
#endif

/* The frame. */
    .equ ENTRY, 0 /* where a pass starts */
    .equ DATA, 4
    .equ MULTIPLIERS, 8
    .equ STRIDE, 12
    .equ SECOND_WINDOW, 16
    .equ OUT, 20
    .equ OUT_END, 24
    .equ WINDOWS_END, 28
    .equ GROWTH, 32
    .equ FIRST_ROW, 36 /* of the unrolled eight */
    .equ WINDOW, 40
    .equ RESUME, 44 /* where a pass ends */
    .equ FRAME, 52

    .equ MULTIPLIER, 8
    .equ RECTANGLE_ROW, 50 /* bytes of code */
    .equ TRIANGLE_ROW, 52

.macro add_if condition, first, second
    itt \condition
    eor\condition\().w \first, \first, r0
    eor\condition\().w \second, \second, r1
.endm

/* N holds the scalar's top bit on entry, and the next scalar's on exit. */
.macro row triangle
    ldr.n r0, [r2]
    ldr.n r1, [r2, #4]
    add_if mi, r7, r11
    lsls.n r3, r3, #2
    add_if cs, r6, r10
    add.n r2, r12
    .if \triangle
    add.n r12, lr
    .endif
    add_if mi, r5, r9
    lsls.n r3, r3, #2
    add_if cs, r4, r8
.endm

.macro clear_accumulators
    movs r0, #0
    umull r4, r5, r0, r0
    umull r6, r7, r0, r0
    umull r8, r9, r0, r0
    umull r10, r11, r0, r0
.endm

.macro resume_at label
    adr.w r1, \label + 1
    str r1, [sp, #RESUME]
.endm

/* Jumps into the rows, with the low nibbles' windows or the high ones'. */
.macro pass high
    ldm sp, {r0, r2, r3, r12, lr}
    ldr r3, [r3, #4 * \high]
    .if \high
    add lr, lr, #4
    .endif
    cmp r3, #0
    bx r0
    .balign 4
.endm

/* A step up the tower. With from = l + h y in fields `bits` wide: sum += (l + h) y, and carry += h. */
.macro add_turned sum, carry, from, low_mask, bits
    bic r0, \from, #\low_mask
    eor \sum, \sum, r0
    eor \carry, \carry, r0, lsr #\bits
    and r0, \from, #\low_mask
    eor \sum, \sum, r0, lsl #\bits
.endm

/* Each of these leaves a0 + 2 a1 + 4 a2 + 8 a3 in a0. */
.macro combine_tower a0, a1, a2, a3
    add_turned \a2, \a2, \a3, 0x55555555, 1
    add_turned \a0, \a1, \a2, 0x33333333, 2
    add_turned \a0, \a0, \a1, 0x55555555, 1
.endm

.macro add_doubled_direct sum, from
    and r0, \from, #0x88888888
    eor \from, \from, r0
    eor \sum, \sum, \from, lsl #1
    eor \sum, \sum, r0, lsr #3
    eor \sum, \sum, r0, lsr #2
.endm

.macro combine_direct a0, a1, a2, a3
    add_doubled_direct \a2, \a3
    add_doubled_direct \a1, \a2
    add_doubled_direct \a0, \a1
.endm

/* r1 is the reduction polynomial times 2^25, so the high word of a product has it under each top bit. */
.macro add_doubled_aes sum, from
    and r0, \from, #0x80808080
    eor \from, \from, r0
    umull r2, r0, r0, r1
    eor \sum, \sum, \from, lsl #1
    eor \sum, \sum, r0
.endm

.macro combine_aes a0, a1, a2, a3
    mov.w r1, #0x1b << 25
    add_doubled_aes \a2, \a3
    add_doubled_aes \a1, \a2
    add_doubled_aes \a0, \a1
.endm

/* Each of these starts the low nibbles' accumulators from 16 times a0, the high nibbles' result. */
.macro carry_tower a0, a1, a2, a3
    bic r0, \a0, #0x0f0f0f0f
    and r1, \a0, #0x0f0f0f0f
    lsr \a3, r0, #4
    eor \a0, r0, r1, lsl #4
    umull \a1, \a2, r3, r3
.endm

.macro carry_aes a0, a1, a2, a3
    umull \a2, \a3, r3, r3
    add_doubled_aes \a3, \a0
    umull \a0, \a1, r3, r3
.endm

.macro both step
    \step r4, r5, r6, r7
    \step r8, r9, r10, r11
.endm

.macro finish_strip next
    ldr r2, [sp, #OUT]
    ldr r3, [sp, #OUT_END]
    ldr r5, [sp, #DATA]
    ldr r0, [r2]
    ldr r1, [r2, #4]
    eors r0, r4
    eor r1, r1, r8
    str r0, [r2]
    str r1, [r2, #4]
    adds r2, #8
    adds r5, #8
    str r2, [sp, #OUT]
    str r5, [sp, #DATA]
    cmp r2, r3
    bne \next
    add sp, #FRAME
    pop {r4-r11, pc}
.endm

.macro small_field combine
    resume_at 2f
1:  clear_accumulators
    pass 0
2:  both \combine
    finish_strip 1b
.endm

.macro large_field combine, carry
1:  clear_accumulators
    resume_at 2f
    pass 1
2:  both \combine
    movs r3, #0
    both \carry
    resume_at 3f
    pass 0
3:  both \combine
    finish_strip 1b
.endm

function SUM_STRIPS
    push {r4-r11, lr}
    sub sp, #FRAME
    ldm r0, {r0-r6, r9} /* rows, data, multipliers, stride, field, out, out_end, growth */
    mov r12, r4
    add r7, r2, r0, lsl #3
    /* The first window has the rows that are left over, so the first time round skips some of the eight. */
    negs r0, r0
    and r0, r0, #7
    sub r4, r2, r0, lsl #3
    adds r4, #8 * MULTIPLIER
    cmp r9, #0
    bne 1f
    adr.w r10, rectangle_rows + 1
    mov r11, #RECTANGLE_ROW
    mla r0, r0, r11, r10
    b 2f
1:  adr.w r10, triangle_rows + 1
    mov r11, #TRIANGLE_ROW
    mla r10, r0, r11, r10
    adr.w r0, enter_triangle + 1
2:  stm sp, {r0-r7, r9, r10}
    tbh [pc, r12, lsl #1]
3:  .short (tower_16 - 3b) / 2, (direct_16 - 3b) / 2, (tower_256 - 3b) / 2, (aes_256 - 3b) / 2

tower_16:
    small_field combine_tower
direct_16:
    small_field combine_direct
tower_256:
    large_field combine_tower, carry_tower
aes_256:
    large_field combine_aes, carry_aes

    .balign 4
1:  ldr r3, [lr], #8 * MULTIPLIER
    cmp r3, #0
rectangle_rows:
    .rept 8
    row 0
    .endr
    .org rectangle_rows + 8 * RECTANGLE_ROW
    BETWEEN_WINDOWS
    ldr r0, [sp, #WINDOWS_END]
    cmp lr, r0
    blo 1b
    ldr pc, [sp, #RESUME]

    .balign 4
enter_triangle:
    ldr r0, [sp, #FIRST_ROW]
    str lr, [sp, #WINDOW]
    ldr lr, [sp, #GROWTH]
    bx r0
    .balign 4
1:  ldr r3, [r0], #8 * MULTIPLIER
    str r0, [sp, #WINDOW]
    cmp r3, #0
triangle_rows:
    .rept 8
    row 1
    .endr
    .org triangle_rows + 8 * TRIANGLE_ROW
    BETWEEN_WINDOWS
    ldr r0, [sp, #WINDOW]
    ldr r1, [sp, #WINDOWS_END]
    cmp r0, r1
    blo 1b
    ldr pc, [sp, #RESUME]
end_function SUM_STRIPS
