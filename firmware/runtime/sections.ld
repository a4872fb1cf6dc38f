/* The build puts a board's FLASH and RAM regions, and the entry point, before this. */
SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        *(.text .text.*)
        *(.rodata .rodata.*)
        . = ALIGN(8);
    } > FLASH

    .data : ALIGN(8) {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(8);
        data_end = .;
    } > RAM AT > FLASH
    data_in_flash = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(8);
        bss_end = .;
        free_start = .;
    } > RAM

    /* Faults are reported from the last 256 bytes, which an overflow cannot reach. */
    fault_stack_top = ORIGIN(RAM) + LENGTH(RAM);
    stack_top = fault_stack_top - 256;

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame* .comment .note*) }
}
