// machine.h for 32-bit ARM, in Thumb code. A return address of 0 marks the base of a stack.
  .syntax unified
  .thumb
  .section .note.GNU-stack, "", %progbits
  .text

// As in function.inc, but the unwind entry is EHABI's.
.macro begin name
  .globl \name
  .type \name, %function
\name:
  .fnstart
.endm

.macro end name
  .fnend
  .size \name, . - \name
.endm

// EHABI cannot say that a return address is undefined, so the frame saves a null one.
.macro stack_base
  mov lr, #0
  push {r4, lr}
  .save {r4, lr}
.endm

begin _start
  stack_base
  bl main
  bl exit
end _start

.macro system_call name, number
begin \name
  push {r7, lr}
  .save {r7, lr}
  mov r7, #\number
  svc #0
  pop {r7, pc}
end \name
.endm

system_call sys_write, 4
system_call sys_getpid, 20
system_call sys_gettid, 224
system_call sys_futex, 240
system_call sys_exit_group, 248
system_call sys_tgkill, 268

begin sys_clone
  push {r4, r5, r7, lr}
  .save {r4, r5, r7, lr}
  ldr r5, [sp, #16]
  mov r4, r2  // clone(flags, stack, parent_tid, unused tls, child_tid)
  mov r7, #120
  svc #0
  cmp r0, #0
  beq thread_base
  pop {r4, r5, r7, pc}
end sys_clone

begin thread_base
  stack_base
  mov r0, r5
  blx r3
  mov r0, #0
  mov r7, #1  // exit
  svc #0
end thread_base

#define SAVED_DOUBLES 64
#define SWITCH_FRAME (SAVED_DOUBLES + 40)

// Both stacks have the same frame on top, so the unwind entry holds across the switch.
begin switch_stacks
  push {r4-r12, lr}
  .save {r4-r12, lr}
  vpush {d8-d15}
  .vsave {d8-d15}
  str sp, [r0]
  mov sp, r1
  vpop {d8-d15}
  pop {r4-r12, pc}
end switch_stacks

begin prepare_stack
  bic r0, r0, #7
  ldr r3, =fiber_base
  str r3, [r0, #-4]                  // lr
  sub r0, r0, #SWITCH_FRAME
  strd r1, r2, [r0, #SAVED_DOUBLES]  // r4 and r5
  bx lr
  .ltorg
end prepare_stack

begin fiber_base
  stack_base
  mov r0, r5
  blx r4
end fiber_base
