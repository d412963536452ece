// The part of <ucontext.h> that lessons may use. A context has no signal mask.
#pragma once

struct stack_t {
  void* ss_sp;
  __SIZE_TYPE__ ss_size;
};

struct ucontext_t {
  ucontext_t* uc_link;
  stack_t uc_stack;
  void* stack_pointer;  // The registers of a suspended context lie on its stack.
  void (*body)();
};

extern "C" {
// Only prepares a context for makecontext: it cannot be resumed as it is.
int getcontext(ucontext_t* context) noexcept;
// The body takes no arguments.
void makecontext(ucontext_t* context, void (*body)(), int argument_count) noexcept;
int swapcontext(ucontext_t* from, const ucontext_t* to) noexcept;
}
