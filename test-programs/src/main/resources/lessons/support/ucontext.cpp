// Fibers. Like the C library's, the switch knows nothing of exceptions.
#include <cstdlib>
#include <ucontext.h>

#include "machine.h"

static void run_fiber(ucontext_t* context) {
  context->body();
  if (context->uc_link != nullptr) {
    swapcontext(context, context->uc_link);
  }
  exit(0);
}

int getcontext(ucontext_t* context) noexcept {
  context->stack_pointer = nullptr;
  return 0;
}

void makecontext(ucontext_t* context, void (*body)(), int) noexcept {
  char* stack_top = static_cast<char*>(context->uc_stack.ss_sp) + context->uc_stack.ss_size;
  context->body = body;
  context->stack_pointer = prepare_stack(stack_top, run_fiber, context);
}

int swapcontext(ucontext_t* from, const ucontext_t* to) noexcept {
  switch_stacks(&from->stack_pointer, to->stack_pointer);
  return 0;
}
