/* Vector table and reset handler for any program on this chip. Interrupts stay masked for good: a pending one
 * only ends WFI, so the table needs no entries for them. */
    .syntax unified
    .thumb

    .section .vectors, "a"
    .global board_vectors
board_vectors:
    .word board_stack_top
    .word board_reset
    .rept 14
    .word board_restart
    .endr
    .size board_vectors, . - board_vectors

    .text
    .global board_reset
    .type board_reset, %function
board_reset:
    cpsid i
    ldr r0, =0xE000ED08 /* VTOR: the factory bootloader may have moved it */
    ldr r1, =board_vectors
    str r1, [r0]
    ldr r1, =board_stack_top
    mov sp, r1
    ldr r0, =0xE000ED88 /* CPACR: the kernels keep values in the FPU's registers */
    ldr r1, [r0]
    orr r1, r1, #0x00F00000
    str r1, [r0]
    dsb
    isb

    /* Clear all of RAM, not only .bss: it keeps its secrets over a reset. */
    ldr r0, =board_ram_start
    ldr r1, =board_ram_end
    .irp zero, r2, r3, r4, r5, r6, r7, r8, r9
    mov \zero, #0
    .endr
1:  stmia r0!, {r2-r9}
    cmp r0, r1
    blo 1b

    ldr r0, =board_data_start
    ldr r1, =board_data_end
    ldr r2, =board_data_image
2:  cmp r0, r1
    bhs 3f
    ldr r3, [r2], #4
    str r3, [r0], #4
    b 2b
3:  bl main
    b board_restart
    .size board_reset, . - board_reset

    .global board_scrub
    .type board_scrub, %function
board_scrub:
    ldr r0, =board_ram_start /* the stack is the lowest part of RAM */
    movs r2, #0
    movs r3, #0
    mov r1, sp
1:  stmia r0!, {r2, r3}
    cmp r0, r1
    blo 1b
    ldr r0, =board_ram_start
    vldmia r0, {s0-s15} /* callees have restored the others */
    bx lr
    .size board_scrub, . - board_scrub

/* Also every fault's handler, so it uses no stack. */
    .global board_restart
    .type board_restart, %function
board_restart:
    ldr r0, =0xE000ED0C /* AIRCR */
    ldr r1, =0x05FA0004
    dsb
    str r1, [r0]
    dsb
1:  b 1b
    .size board_restart, . - board_restart
