/* What chip vendors' scripts do, and the bundled one does not. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1M
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(ResetISR)

SECTIONS {
  /* Only the copy in RAM is named for the vector table. */
  .interrupts : { KEEP(*(.interrupts)) } > FLASH
  .text : { *(EXCLUDE_FILE(*libstdc++*:eh_*) .text*) *(.rodata*) } > FLASH
  .ARM.extab : { *(.ARM.extab*) } > FLASH
  .ARM : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } > FLASH
  .ram_vector_table (NOLOAD) : { . += 256; } > RAM

  /* The C++ runtime runs from RAM. */
  .data : ALIGN(8) { copy_start = .; *(.text*) *(.data*) . = ALIGN(4); copy_end = .; } > RAM AT > FLASH
  copy_source = LOADADDR(.data);
  .bss (NOLOAD) : { *(.bss*) . = ALIGN(8); end = .; } > RAM

  .timer 0x40000400 (NOLOAD) : { . += 64; }
  .sdram 0xc0000000 (NOLOAD) : { *(.sdram) }
}
