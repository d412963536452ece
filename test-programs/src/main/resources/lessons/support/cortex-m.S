// The start, the output and the end of a lesson on the Cortex-M board. Its tasks come from rtos.h.
  .syntax unified
  .thumb

  .section .vectors, "a"
  .word 0x20400000, Reset_Handler
  .fill 9, 4, 0
  .word SVC_Handler, 0, 0, PendSV_Handler, SysTick_Handler
  .weak SVC_Handler, PendSV_Handler, SysTick_Handler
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

// "Semihosting for AArch32 and AArch64": the operation goes in r0, and its block of words in r1.
#define SYS_WRITE 0x05
#define SYS_EXIT_EXTENDED 0x20
#define ADP_STOPPED_APPLICATION_EXIT 0x20026

// The board loads the data where it is used. A null return address marks the base of the stack.
begin Reset_Handler
  mov lr, #0
  push {r4, lr}
  .save {r4, lr}
  bl main
  bl exit
end Reset_Handler

// The board's handle for a standard stream is its number plus one.
begin sys_write
  adds r0, #1
  push {r0-r2, lr}
  .save {r0-r2, lr}
  movs r0, #SYS_WRITE
  mov r1, sp
  bkpt 0xab
  pop {r1-r3, pc}
end sys_write

begin sys_exit_group
  mov r1, r0
  ldr r0, =ADP_STOPPED_APPLICATION_EXIT
  push {r0, r1}
  .pad #8
  movs r0, #SYS_EXIT_EXTENDED
  mov r1, sp
  bkpt 0xab
  .ltorg
end sys_exit_group

// A signal ends the program with the status that a shell would report.
begin sys_tgkill
  add r0, r2, #128
  b sys_exit_group
end sys_tgkill

begin sys_getpid
  movs r0, #1
  bx lr
end sys_getpid
  .globl sys_gettid
  .thumb_set sys_gettid, sys_getpid
