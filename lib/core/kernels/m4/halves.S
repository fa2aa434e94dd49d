/* const uint32_t *rb_m4_sum_halves(const half_strips *job); see prepared.c. The twin is rb_portable_sum_rows.
 * Returns where the data ends.
 *
 * Three passes down a strip each multiply two-bit polynomials: two planes of each of two units, by two bits of
 * the row's scalar, in 14 cycles a row.
 *
 *   r0, r1    the first unit's planes        r2, r3  the second's
 *   r4        the data                       r5      the window
 *   r12       the next window's address      lr      where the pass goes on
 *   r8, r6, r10   the first unit's coefficients of 1, x and x^2;  r9, r7, r11  the second's
 *
 * The narrow instructions in the middle of each block keep the wide ones from stalling the fetch. */
#include "base/thumb.inc"

    .equ MULTIPLIER, 12
    .equ ROW_BITS, 5 /* a row is 32 bytes of code */

/* The frame. */
    .equ ENTRY, 0
    .equ MULTIPLIERS, 4
    .equ SECOND_WINDOW, 8
    .equ WINDOWS_END, 12
    .equ OUT, 16
    .equ OUT_END, 20
    .equ ROWS, 24
    .equ MORE_ROWS, 28
    .equ PLANES, 32 /* the sum of the first two passes: four planes of each unit */
    .equ FRAME, 68

/* N holds the scalar's upper bit on entry, and the next scalar's on exit. */
.macro row
    ldm.n r4!, {r0-r3}
    itttt mi
    eormi.w r10, r10, r1
    eormi.n r6, r0
    eormi.n r7, r2
    eormi.w r11, r11, r3
    lsls.n r5, r5, #2
    itttt cs
    eorcs.w r8, r8, r0
    eorcs.n r6, r1
    eorcs.n r7, r3
    eorcs.w r9, r9, r2
.endm

/* Pass 0 has the low halves, 1 the high ones and 2 their sums. */
.macro pass index
    ldm sp, {r0, r1, r12}
    ldr r5, [r1, #4 * \index]
    .if \index
    add r12, r12, #4 * \index
    .endif
    cmp r5, #0
    blx r0
.endm

.macro clear_accumulators
    movs r6, #0
    movs r7, #0
    umull r8, r9, r6, r6
    umull r10, r11, r6, r6
.endm

/* Each field says, for one unit, what the product L of the low halves, then H of the high ones, then S of the
 * sums, adds to the result's planes p0 to p3. A product's coefficients are in c0, c1 and c2. */

/* (L + 2 H) + (L + S) b, each product reduced in GF(4). */
.macro tower_low p0, p1, p2, p3, c0, c1, c2
    eor \p0, \c0, \c2
    eor \p1, \c1, \c2
    mov \p2, \p0
    mov \p3, \p1
.endm

.macro tower_high p0, p1, p2, p3, c0, c1, c2
    eor \c2, \c2, \c1
    eor \c0, \c0, \c1
    eor \p0, \p0, \c2
    eor \p1, \p1, \c0
.endm

.macro tower_sum p0, p1, p2, p3, c0, c1, c2
    eor \c0, \c0, \c2
    eor \c1, \c1, \c2
    eor \p2, \p2, \c0
    eor \p3, \p3, \c1
.endm

/* L (1 + x^2) + H (x^2 + x^4) + S x^2, modulo x^4 + x + 1. */
.macro direct_low p0, p1, p2, p3, c0, c1, c2
    eor \p0, \c0, \c2
    eor \p1, \c1, \c2
    mov \p2, \p0
    mov \p3, \c1
.endm

.macro direct_high p0, p1, p2, p3, c0, c1, c2
    eor \c0, \c0, \c2
    eor \c2, \c2, \c1
    eor \c1, \c1, \c0
    eor \p0, \p0, \c0
    eor \p1, \p1, \c1
    eor \p2, \p2, \c1
    eor \p3, \p3, \c2
.endm

.macro direct_sum p0, p1, p2, p3, c0, c1, c2
    eor \p0, \p0, \c2
    eor \p1, \p1, \c2
    eor \p2, \p2, \c0
    eor \p3, \p3, \c1
.endm

.macro exchange_bits low, high, distance, mask
    eor r5, \high, \low, lsr #\distance
    and r5, r5, #\mask
    eor \high, \high, r5
    eor \low, \low, r5, lsl #\distance
.endm

/* Packs the planes in r0-r3 and adds them at lr, through three spent accumulators. */
.macro add_planes offset, c0, c1, c2
    exchange_bits r0, r1, 1, 0x55555555
    exchange_bits r2, r3, 1, 0x55555555
    exchange_bits r0, r2, 2, 0x33333333
    exchange_bits r1, r3, 2, 0x33333333
    ldr r5, [lr, #\offset]
    ldr \c0, [lr, #\offset + 4]
    ldr \c1, [lr, #\offset + 8]
    ldr \c2, [lr, #\offset + 12]
    eor r0, r0, r5
    eor r1, r1, \c0
    eor r2, r2, \c1
    eor r3, r3, \c2
    str r0, [lr, #\offset]
    str r1, [lr, #\offset + 4]
    str r2, [lr, #\offset + 8]
    str r3, [lr, #\offset + 12]
.endm

/* The first window has the rows that are left over, so each pass starts part of the way in. */
.macro set_rows rows
    ldr r1, [sp, #MULTIPLIERS]
    movs r5, #MULTIPLIER
    negs r2, \rows
    and r2, r2, #15
    adr.w r0, rows + 1
    add r0, r0, r2, lsl #ROW_BITS
    rsb r2, r2, #16
    mla r2, r2, r5, r1
    mla r5, \rows, r5, r1
    str r0, [sp, #ENTRY]
    str r2, [sp, #SECOND_WINDOW]
    str r5, [sp, #WINDOWS_END]
    str \rows, [sp, #ROWS]
.endm

.macro strips field
1:  set_rows r3
2:  clear_accumulators
    pass 0
    add r5, sp, #PLANES
    \field\()_low r0, r1, r2, r3, r8, r6, r10
    stm r5!, {r0-r3}
    \field\()_low r0, r1, r2, r3, r9, r7, r11
    stm r5!, {r0-r3}
    clear_accumulators
    pass 1
    add r5, sp, #PLANES
    ldm r5, {r0-r3}
    \field\()_high r0, r1, r2, r3, r8, r6, r10
    stm r5!, {r0-r3}
    ldm r5, {r0-r3}
    \field\()_high r0, r1, r2, r3, r9, r7, r11
    stm r5!, {r0-r3}
    clear_accumulators
    pass 2
    add r12, sp, #PLANES
    ldr lr, [sp, #OUT]
    ldm r12!, {r0-r3}
    \field\()_sum r0, r1, r2, r3, r8, r6, r10
    add_planes 0, r8, r6, r10
    ldm r12, {r0-r3}
    \field\()_sum r0, r1, r2, r3, r9, r7, r11
    add_planes 16, r9, r7, r11
    add lr, lr, #32
    ldr r0, [sp, #OUT_END]
    ldr r2, [sp, #MORE_ROWS]
    ldr r3, [sp, #ROWS]
    str lr, [sp, #OUT]
    cmp lr, r0
    beq leave
    cmp r2, #0
    beq 2b
    add r3, r2
    b 1b
.endm

function rb_m4_sum_halves
    push {r4-r11, lr}
    sub sp, #FRAME
    ldm r0, {r1, r3, r4, r5, r6, r7, r8} /* multipliers, rows, data, out, out_end, more_rows, field */
    str r1, [sp, #MULTIPLIERS]
    str r5, [sp, #OUT]
    str r6, [sp, #OUT_END]
    str r7, [sp, #MORE_ROWS]
    cmp r8, #0
    bne direct
    strips tower
direct:
    strips direct
leave:
    movs r0, #0
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    str r0, [sp, #PLANES + 4 * \word]
    .endr
    mov r0, r4
    add sp, #FRAME
    pop {r4-r11, pc}

    .balign 4
next_window:
    ldr r5, [r12], #16 * MULTIPLIER
    cmp r5, #0
rows:
    .rept 16
    row
    .endr
    .org rows + (16 << ROW_BITS)
    ldr r0, [sp, #WINDOWS_END]
    cmp r12, r0
    blo.w next_window
    bx lr
end_function rb_m4_sum_halves
