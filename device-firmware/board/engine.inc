/* For assembly loops: collects one block of the stream that board_aes_begin opened, if any is left, and starts
 * the next. It takes about 30 cycles where waiting for the block takes 90, and uses the three registers given
 * (low ones) and the flags. */
    .equ CRYPTO_BASE, 0x400F0000
    .equ CRYPTO_CMD, 0x08
    .equ CRYPTO_STATUS, 0x10
    .equ CRYPTO_DATA0, 0x80
    .equ CRYPTO_SEQSTART, 0x200

.macro board_aes_collect base, out, word
    ldr \word, =board_open_stream
    ldr \out, [\word]
    ldr \base, [\word, #4]
    cmp \out, \base
    beq .Ldone\@
    adds \out, #16
    str \out, [\word]
    cmp \out, \base /* the last block has no successor; nothing below changes the flags */
    ldr \base, =CRYPTO_BASE
.Lbusy\@:
    ldr \word, [\base, #CRYPTO_STATUS]
    cbz \word, .Lidle\@
    b .Lbusy\@
.Lidle\@:
    .irp offset, -16, -12, -8, -4
    ldr \word, [\base, #CRYPTO_DATA0]
    str \word, [\out, #\offset]
    .endr
    mov.w \word, #CRYPTO_SEQSTART
    it ne
    strne \word, [\base, #CRYPTO_CMD]
.Ldone\@:
.endm
