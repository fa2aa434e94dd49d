/* A Cortex-M4 test program: code in flash, data from the bottom of RAM, the stack from its top. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 2M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}
ENTRY(start)

SECTIONS {
    .text : {
        LONG(ORIGIN(RAM) + LENGTH(RAM))
        KEEP(*(.reset_vector))
    } > FLASH
    /* On its own, so that its size can be read from the image. */
    .core : { *librainbow_core.a:*(.text .text.* .rodata .rodata.*) } > FLASH
    .program : { *(.text .text.* .rodata .rodata.*) } > FLASH
    .keys : ALIGN(64) { *(.keys) } > FLASH
    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.*)
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);
    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(64);
        bss_end = .;
    } > RAM
    /DISCARD/ : { *(.ARM.exidx*) }
}
