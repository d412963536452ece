// The entry points, the jump to a landing pad, and the records' stubs for Cortex-M.
#include "config.h"

  .syntax unified
  .thumb

.macro function name
  .section .text.\name, "ax", %progbits
  .globl \name
  .type \name, %function
  .p2align 1
\name:
.endm

// Pushes Registers: r4 to r11, the caller's stack pointer, and lr.
.macro entry_point name, target
function \name
  .fnstart
#if __ARM_ARCH_ISA_THUMB == 2
  mov r12, sp
  push {r4-r12, lr}
#else
  mov r3, sp
  push {r3, lr}
  .irp high, r11, r10, r9, r8
  mov r3, \high
  push {r3}
  .endr
  push {r4-r7}
#endif
  .save {lr}
  .pad #36
  movs r3, r2
  movs r2, r1
  movs r1, r0
  mov r0, sp
  bl \target
  add sp, #36
  pop {pc}
  .fnend
  .size \name, . - \name
.endm

#include "entry_points.inc"

// The stack pointer moves last, since an interrupt overwrites what lies under it.
function stowaway_install
#if __ARM_ARCH_ISA_THUMB == 2
  ldm r2, {r4-r12, lr}
#else
  adds r2, #16
  .irp high, r8, r9, r10, r11, r12, lr
  ldm r2!, {r3}
  mov \high, r3
  .endr
  subs r2, #40
  ldm r2!, {r4-r7}
#endif
  mov sp, r12
  bx lr
  .size stowaway_install, . - stowaway_install

// Given as numbers, since a runtime built with no FPU may still meet frames that use one.
function stowaway_load_double
#if __ARM_ARCH_ISA_THUMB == 2
  subs r0, #8
  add r0, r0, r0, lsl #1
  lsls r0, #1
  add pc, r0  // Each case takes 6 bytes, and pc reads 4 ahead.
  nop
  .irp number, 8, 9, 10, 11, 12, 13, 14, 15
  .inst.w 0xed910b00 | \number << 12  // vldr d<number>, [r1]
  bx lr
  .endr
#else
  bx lr
#endif
  .size stowaway_load_double, . - stowaway_load_double

// A function returns into a stub if longjmp has left its handler. r0 to r3 hold its result.
  .section .text.stowaway_stubs, "ax", %progbits
  .p2align 1
  .globl stowaway_stubs  // Not typed as a function, so that its value has no Thumb bit.
.fnstart
  .cantunwind
  udf #0  // A walk looks up the instruction before a return address.
stowaway_stubs:
  // Not bl, or each stub would follow a call and look like a return address.
  .set later, STOWAWAY_RECORDS
  .rept STOWAWAY_RECORDS
  .set later, later - 1
  mov lr, pc
  .if later < 256
  b.n 1f
  .else
  b.n . + 4 * 256  // A short branch has little reach, so it goes on by a later stub's.
  .endif
  .endr
1:
  push {r0, r1}
  mov r0, lr
  ldr r1, =stowaway_stubs + 4  // What lr is for the first stub.
  subs r0, r1
  movs r1, #STOWAWAY_RECORD_BYTES / 4
  muls r0, r1
  ldr r1, =stowaway_records
  ldr r0, [r1, r0]
  mov lr, r0
  pop {r0, r1}
  bx lr
  .ltorg
  .fnend
  .size stowaway_stubs, . - stowaway_stubs
