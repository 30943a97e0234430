/* An STM32's memories, unless the link gives others: -Wl,--defsym=FLASH_START=0,--defsym=RAM_SIZE=16K */
MEMORY {
    FLASH (rx) : ORIGIN = DEFINED(FLASH_START) ? FLASH_START : 0x08000000, LENGTH = 256K
    RAM (rwx) : ORIGIN = 0x20000000, LENGTH = DEFINED(RAM_SIZE) ? RAM_SIZE : 32K
}

ENTRY(Reset_Handler)
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text* .rodata* .ARM.extab*)
        KEEP(*(.init))
        KEEP(*(.fini))
    } > FLASH
    .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } > FLASH
    .init_array : { __init_array_start = .; KEEP(*(SORT(.init_array.*) .init_array)) __init_array_end = .; } > FLASH
    .data : ALIGN(4) { data_start = .; *(.data* .ramfunc*) . = ALIGN(4); data_end = .; } > RAM AT> FLASH
    data_image = LOADADDR(.data);
    .bss (NOLOAD) : { __bss_start__ = .; *(.bss* COMMON) . = ALIGN(8); __bss_end__ = .; } > RAM
    end = .;
    __end__ = .;
}
