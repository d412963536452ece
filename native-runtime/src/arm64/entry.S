// The entry points, the jump to a landing pad, and the records' stubs for ARM64.
#include "config.h"

// Offsets in Registers.
#define X(number) (8 + 8 * (number))
#define D(number) X(24 + (number))
#define PC X(41)
#define FRAME (8 * 44)

.macro callee_saved operation, base
  \operation x19, x20, [\base, X(19)]
  \operation x21, x22, [\base, X(21)]
  \operation x23, x24, [\base, X(23)]
  \operation x25, x26, [\base, X(25)]
  \operation x27, x28, [\base, X(27)]
  \operation d8, d9, [\base, D(8)]
  \operation d10, d11, [\base, D(10)]
  \operation d12, d13, [\base, D(12)]
  \operation d14, d15, [\base, D(14)]
.endm

.macro entry_point name, function
  .section .text.\name, "ax", %progbits
  .globl \name
  .type \name, %function
  .p2align 2
\name:
  .cfi_startproc
  mov x9, sp
  sub sp, sp, FRAME
  .cfi_def_cfa_offset FRAME
  str xzr, [sp]
  str x30, [sp, PC]
  .cfi_offset x30, PC - FRAME
  callee_saved stp, sp
  stp x29, x30, [sp, X(29)]
  str x9, [sp, X(31)]
  mov x3, x2
  mov x2, x1
  mov x1, x0
  mov x0, sp
  bl \function
  ldr x30, [sp, PC]
  hint 7  // xpaclri: after a tail call, what the record displaced is still signed.
  add sp, sp, FRAME
  .cfi_restore x30
  .cfi_def_cfa_offset 0
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

#include "entry_points.inc"

// To a signal handler that walks the stack, this function's caller is the landing pad.
  .text
  .globl stowaway_install
  .hidden stowaway_install
  .type stowaway_install, %function
  .p2align 2
stowaway_install:
  .cfi_startproc
  .cfi_signal_frame
  .cfi_def_cfa x2, 0
  .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 31
  .cfi_offset \number, X(\number)
  .endr
  .cfi_offset x30, PC
  callee_saved ldp, x2
  ldr x29, [x2, X(29)]
  ldr x30, [x2, PC]
  ldr x9, [x2, X(31)]
  mov sp, x9
  .cfi_def_cfa sp, 0
  .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  .cfi_same_value \number
  .endr
  ret  // Unlike br, it needs no BTI instruction at the landing pad.
  .cfi_endproc
  .size stowaway_install, . - stowaway_install

  .globl stowaway_system_call
  .hidden stowaway_system_call
  .type stowaway_system_call, %function
stowaway_system_call:
  .cfi_startproc
  mov x8, x4
  svc 0
  ret
  .cfi_endproc
  .size stowaway_system_call, . - stowaway_system_call

// Each stub jumps to its record's return address. One unwind entry tells libgcc and debuggers the
// same. They tell frames apart by the CFA, so a stub's is the stack pointer plus 1.
  .section stowaway_stubs_section, "ax", %progbits
  .globl stowaway_stubs
  .hidden stowaway_stubs
  .type stowaway_stubs, %function
  .p2align 4
  .cfi_startproc simple
  .cfi_def_cfa sp, 1
  .cfi_escape 0x16, 31, 2, 0x8f, 0  // val_expression sp: breg31 0
  // val_expression x30: take x30 + 12 without its signature, add the signed word there, and load.
  .cfi_escape 0x16, 30, 17, 0x8e, 12, 0x40, 0x24, 0x40, 0x25
  .cfi_escape 0x12, 0x94, 4, 0x08, 32, 0x24, 0x08, 32, 0x26, 0x22, 0x06
stowaway_stashed_exception:  // Unwinders look up the byte before a return address.
  .skip 16
stowaway_stubs:
  .set offset, 0
  .rept STOWAWAY_RECORDS
  adrp x16, stowaway_records + offset
  ldr x16, [x16, :lo12:stowaway_records + offset]
  ret x16
  .word stowaway_records + offset - .
  .set offset, offset + STOWAWAY_RECORD_BYTES
  .endr
  .cfi_endproc
  .size stowaway_stubs, . - stowaway_stubs

  .section .note.GNU-stack, "", %progbits
