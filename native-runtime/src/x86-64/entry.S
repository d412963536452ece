// The entry points, the jump to a landing pad, and the records' stubs for x86-64.
#include "config.h"

// Offsets in Registers, by DWARF number.
#define COLUMN(number) (16 + 8 * (number))
#define FRAME (COLUMN(16) + 8)

.macro entry_point name, function
  .section .text.\name, "ax", @progbits
  .globl \name
  .type \name, @function
  .p2align 4
\name:
  .cfi_startproc
  sub $FRAME, %rsp
  .cfi_adjust_cfa_offset FRAME
  mov %rdx, %rcx
  mov %rsi, %rdx
  mov %rdi, %rsi
  lea 8(%rsp), %rdi
  lea FRAME+8(%rsp), %rax
  movq $0, (%rdi)
  mov %rbx, COLUMN(3)(%rdi)
  mov %rbp, COLUMN(6)(%rdi)
  mov %rax, COLUMN(7)(%rdi)
  mov %r12, COLUMN(12)(%rdi)
  mov %r13, COLUMN(13)(%rdi)
  mov %r14, COLUMN(14)(%rdi)
  mov %r15, COLUMN(15)(%rdi)
  call \function
  add $FRAME, %rsp
  .cfi_adjust_cfa_offset -FRAME
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

#include "entry_points.inc"

// To a signal handler that walks the stack, this function's caller is the landing pad.
  .text
  .globl stowaway_install
  .hidden stowaway_install
  .type stowaway_install, @function
stowaway_install:
  .cfi_startproc
  .cfi_signal_frame
  .cfi_def_cfa %rdx, 0
  .irp number, 3, 6, 7, 12, 13, 14, 15, 16
  .cfi_offset \number, COLUMN(\number)
  .endr
  mov %rdi, %rax
  mov %rdx, %rdi
  .cfi_def_cfa_register %rdi
  mov %rsi, %rdx
  mov COLUMN(3)(%rdi), %rbx
  mov COLUMN(6)(%rdi), %rbp
  mov COLUMN(12)(%rdi), %r12
  mov COLUMN(13)(%rdi), %r13
  mov COLUMN(14)(%rdi), %r14
  mov COLUMN(15)(%rdi), %r15
  mov COLUMN(16)(%rdi), %rcx
  mov COLUMN(7)(%rdi), %rsp
  .cfi_def_cfa %rsp, 0
  .irp number, 3, 6, 7, 12, 13, 14, 15
  .cfi_same_value \number
  .endr
  .cfi_register %rip, %rcx
  jmp *%rcx
  .cfi_endproc
  .size stowaway_install, . - stowaway_install

  .globl stowaway_system_call
  .hidden stowaway_system_call
  .type stowaway_system_call, @function
stowaway_system_call:
  .cfi_startproc
  mov %rcx, %r10
  mov %r8, %rax
  syscall
  ret
  .cfi_endproc
  .size stowaway_system_call, . - stowaway_system_call

// Each stub jumps to its record's return address. One unwind entry tells libgcc and debuggers the
// same. They tell frames apart by the CFA, so a stub's is the stack pointer plus 1.
  .section stowaway_stubs_section, "ax", @progbits
  .globl stowaway_stubs
  .hidden stowaway_stubs
  .type stowaway_stubs, @function
  .p2align 3
  .cfi_startproc simple
  .cfi_def_cfa %rsp, 1
  .cfi_escape 0x16, 7, 2, 0x77, 0  // val_expression rsp: breg7 0
  // val_expression rip: the word at rip + 6 + the jump's signed displacement, which is at rip + 2.
  .cfi_escape 0x16, 16, 14, 0x80, 6, 0x80, 2, 0x94, 4, 0x08, 32, 0x24, 0x08, 32, 0x26, 0x22, 0x06
stowaway_stashed_exception:  // Unwinders look up the byte before a return address.
  .skip 8, 0xcc
stowaway_stubs:
  .set offset, 0
  .rept STOWAWAY_RECORDS
  jmp *stowaway_records + offset(%rip)
  .skip 2, 0xcc
  .set offset, offset + STOWAWAY_RECORD_BYTES
  .endr
  .cfi_endproc
  .size stowaway_stubs, . - stowaway_stubs

  .section .note.GNU-stack, "", @progbits
