// machine.h for x86-64. An undefined return address in the CFI marks the base of a stack.
#include "function.inc"

begin _start
  .cfi_undefined rip
  call main
  mov %eax, %edi
  call exit
end _start

.macro system_call name, number
begin \name
  mov %rcx, %r10
  mov $\number, %eax
  syscall
  ret
end \name
.endm

system_call sys_write, 1
system_call sys_getpid, 39
system_call sys_gettid, 186
system_call sys_futex, 202
system_call sys_exit_group, 231
system_call sys_tgkill, 234

begin sys_clone
  mov %rdx, %r10  // clone(flags, stack, parent_tid, child_tid)
  mov %rcx, %r9
  mov $56, %eax
  syscall
  test %eax, %eax
  jz thread_base
  ret
end sys_clone

begin thread_base
  .cfi_undefined rip
  xor %ebp, %ebp
  mov %r8, %rdi
  call *%r9
  xor %edi, %edi
  mov $60, %eax  // exit
  syscall
end thread_base

// Six registers and the return address.
#define SWITCH_FRAME 56

// Both stacks have the same frame on top, so the CFI holds across the switch.
begin switch_stacks
.irp register, rbp, r15, r14, r13, r12, rbx
  push %\register
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset \register, 0
.endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
.irp register, rbx, r12, r13, r14, r15, rbp
  pop %\register
  .cfi_adjust_cfa_offset -8
  .cfi_restore \register
.endr
  ret
end switch_stacks

begin prepare_stack
  and $-16, %rdi
  lea -SWITCH_FRAME(%rdi), %rax
  mov %rsi, (%rax)    // rbx
  mov %rdx, 8(%rax)   // r12
  movq $0, -16(%rdi)  // rbp
  movq $.Lfiber_entry, -8(%rdi)
  ret
end prepare_stack

begin fiber_base
  .cfi_undefined rip
  nop  // An unwinder looks up the byte before a return address.
.Lfiber_entry:
  mov %r12, %rdi
  call *%rbx
end fiber_base
