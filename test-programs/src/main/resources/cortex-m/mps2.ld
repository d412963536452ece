/* A Cortex-M image for Arm's MPS2 boards: 4 MiB of code at 0, and 4 MiB of RAM. */
MEMORY {
  CODE (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(Reset_Handler)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > CODE
  .text : { *(.text .text.*) } > CODE
  .init : { KEEP(*(SORT_NONE(.init))) } > CODE
  .fini : { KEEP(*(SORT_NONE(.fini))) } > CODE
  .rodata : { *(.rodata .rodata.*) } > CODE
  .ARM.extab : { *(.ARM.extab*) } > CODE
  .ARM.exidx : {
    __exidx_start = .;
    *(.ARM.exidx*)
    __exidx_end = .;
  } > CODE
  .preinit_array : {
    __preinit_array_start = .;
    KEEP(*(.preinit_array))
    __preinit_array_end = .;
  } > CODE
  .init_array : {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    __init_array_end = .;
  } > CODE
  .fini_array : {
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
    KEEP(*(.fini_array))
    __fini_array_end = .;
  } > CODE

  .data : ALIGN(8) {
    __data_start = .;
    *(.data .data.*)
    __data_end = .;
  } > RAM AT > CODE
  __data_image = LOADADDR(.data);
  .noinit (NOLOAD) : { *(.noinit .noinit.*) } > RAM
  .bss (NOLOAD) : ALIGN(8) {
    __bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(8);
    __bss_end = .;
  } > RAM

  /* The heap follows, and the last 2 MiB are the stack. */
  __stack_top = ORIGIN(RAM) + LENGTH(RAM);
  __heap_end = __stack_top - 2M;
}
