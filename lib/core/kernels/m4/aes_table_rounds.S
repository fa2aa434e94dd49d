/* void rb_m4_aes_table_rounds(const counter_run *run); see aes_table.c. The twin is rb_table_aes.
 *
 *   r0-r3    table indices, then entries        r12   the table        lr   the round key
 *   r4-r7, r8-r11   the state, which moves from one set to the other each round */
#include "base/thumb.inc"

/* The frame is a copy of the run. */
    .equ FIRST_COLUMN, 16
    .equ LAST_BYTE, 20
    .equ LAST_KEY_BYTE, 24
    .equ THIRD_KEY, 28
    .equ LAST_KEY, 32
    .equ OUT, 36
    .equ OUT_END, 40
    .equ FRAME, 44

/* All wide, since a run of wide instructions off a word boundary stalls the fetch. */
.macro look_up load, a, b, c, d
    uxtb.w r0, \a
    ubfx r1, \b, #8, #8
    ubfx r2, \c, #16, #8
    lsr.w r3, \d, #24
    .irp entry, r0, r1, r2, r3
    \load\().w \entry, [r12, \entry, lsl #2]
    .endr
.endm

.macro column load, sum, a, b, c, d
    look_up \load, \a, \b, \c, \d
    eor.w \sum, \sum, r0
    eor.w \sum, \sum, r1, ror #24
    eor.w \sum, \sum, r2, ror #16
    eor.w \sum, \sum, r3, ror #8
.endm

.macro round load, s0, s1, s2, s3, a, b, c, d
    ldm.w lr!, {\s0, \s1, \s2, \s3}
    column \load, \s0, \a, \b, \c, \d
    column \load, \s1, \b, \c, \d, \a
    column \load, \s2, \c, \d, \a, \b
    column \load, \s3, \d, \a, \b, \c
.endm

function rb_m4_aes_table_rounds
    push {r4-r11, lr}
    ldm r0, {r0-r10}
    push {r0-r10}
    ldr r12, =rb_aes_table
    .balign 4
next_block:
    ldm.w sp, {r4-r10, lr}
    eor.w r0, r9, r10
    add.w r9, r9, #1
    ldr.w r0, [r12, r0, lsl #2]
    str.w r9, [sp, #LAST_BYTE]
    eor.w r8, r8, r0, ror #8
    look_up ldr, r8, r8, r8, r8
    eor.w r4, r4, r0
    eor.w r5, r5, r3, ror #8
    eor.w r6, r6, r2, ror #16
    eor.w r7, r7, r1, ror #24
    b.w odd_round
even_round:
    round ldr, r4, r5, r6, r7, r8, r9, r10, r11
odd_round:
    round ldr, r8, r9, r10, r11, r4, r5, r6, r7
    ldr.n r0, [sp, #LAST_KEY]
    cmp.n lr, r0
    bne.w even_round

    /* The last round has no MixColumns, and the second byte of an entry is the S-box's own. */
    add.w r12, r12, #1
    round ldrb, r4, r5, r6, r7, r8, r9, r10, r11
    ldr r0, [sp, #OUT]
    ldr r1, [sp, #OUT_END]
    sub.w r12, r12, #1
    str r4, [r0]
    str r5, [r0, #4]
    str r6, [r0, #8]
    str r7, [r0, #12]
    adds r0, #16
    str r0, [sp, #OUT]
    cmp r0, r1
    bne.w next_block
    add sp, #FRAME
    pop {r4-r11, pc}
end_function rb_m4_aes_table_rounds
