/* The scheme's name, and its keys if the build made them. */
.macro key name, file
    .section .keys, "a"
    .balign 4
1:  .ifnb \file
    .incbin "\file"
    .endif
2:  .section .rodata
    .balign 4
    .global \name
\name:
    .word 1b, 2b - 1b
.endm

    key flash_public_key, PUBLIC_FILE
    key flash_secret_key, SECRET_FILE

    .global bench_scheme
bench_scheme:
    .asciz SCHEME
