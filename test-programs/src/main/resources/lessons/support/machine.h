// What each ISA's assembly file provides.
#pragma once

using size_t = __SIZE_TYPE__;
struct Thread;
struct ucontext_t;

extern "C" {
// Linux system calls. A failure is returned as -errno.
long sys_write(int file, const char* bytes, size_t count) noexcept;
long sys_futex(int* word, int operation, int value, const void* timeout) noexcept;
long sys_getpid() noexcept;
long sys_gettid() noexcept;
long sys_tgkill(long process, long thread, int signal) noexcept;
[[noreturn]] void sys_exit_group(int status) noexcept;

// The child calls run(thread) on the new stack, and then exits.
long sys_clone(long flags, void* stack_top, int* id, void (*run)(Thread*), Thread* thread) noexcept;

// Pushes the callee-saved registers, stores the stack pointer in *from, and pops them from `to`.
void switch_stacks(void** from, void* to) noexcept;

// Returns a stack pointer for switch_stacks, which will then call run(context), never to return.
void* prepare_stack(void* stack_top, void (*run)(ucontext_t*), ucontext_t* context) noexcept;
}
