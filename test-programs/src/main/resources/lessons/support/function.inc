// Brackets an assembly function, so that it has a symbol with a size and its own unwind entry.
.macro begin name
  .globl \name
  .type \name, %function
\name:
  .cfi_startproc
.endm

.macro end name
  .cfi_endproc
  .size \name, . - \name
.endm

  .section .note.GNU-stack, "", %progbits
  .text
