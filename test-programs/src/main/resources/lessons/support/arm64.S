// machine.h for ARM64. An undefined return address in the CFI marks the base of a stack.
#include "function.inc"

begin _start
  .cfi_undefined x30
  bl main
  bl exit
end _start

.macro system_call name, number
begin \name
  mov x8, #\number
  svc #0
  ret
end \name
.endm

system_call sys_write, 64
system_call sys_exit_group, 94
system_call sys_futex, 98
system_call sys_tgkill, 131
system_call sys_getpid, 172
system_call sys_gettid, 178

begin sys_clone
  mov x5, x4
  mov x4, x2  // clone(flags, stack, parent_tid, unused tls, child_tid)
  mov x8, #220
  svc #0
  cbz x0, thread_base
  ret
end sys_clone

begin thread_base
  .cfi_undefined x30
  mov x29, #0
  mov x0, x5
  blr x3
  mov x0, #0
  mov x8, #93  // exit
  svc #0
end thread_base

#define SWITCH_FRAME 160

.macro save first, second, offset
  stp \first, \second, [sp, #\offset]
  .cfi_rel_offset \first, \offset
  .cfi_rel_offset \second, \offset + 8
.endm

.macro load first, second, offset
  ldp \first, \second, [sp, #\offset]
  .cfi_restore \first
  .cfi_restore \second
.endm

.macro each_saved_pair action
  \action x29, x30, 0
  \action x19, x20, 16
  \action x21, x22, 32
  \action x23, x24, 48
  \action x25, x26, 64
  \action x27, x28, 80
  \action d8, d9, 96
  \action d10, d11, 112
  \action d12, d13, 128
  \action d14, d15, 144
.endm

// Both stacks have the same frame on top, so the CFI holds across the switch.
begin switch_stacks
  sub sp, sp, #SWITCH_FRAME
  .cfi_def_cfa_offset SWITCH_FRAME
  each_saved_pair save
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  each_saved_pair load
  add sp, sp, #SWITCH_FRAME
  .cfi_def_cfa_offset 0
  ret
end switch_stacks

begin prepare_stack
  and x0, x0, #-16
  adr x3, .Lfiber_entry
  stp xzr, x3, [x0, #-SWITCH_FRAME]!  // x29 and x30
  stp x1, x2, [x0, #16]               // x19 and x20
  ret
end prepare_stack

begin fiber_base
  .cfi_undefined x30
  nop  // An unwinder looks up the byte before a return address.
.Lfiber_entry:
  mov x0, x20
  blr x19
end fiber_base
