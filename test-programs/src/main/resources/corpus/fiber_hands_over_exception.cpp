// A fiber that never yields inside a handler is safe on any runtime. It passes its exception to
// the scheduler as an exception_ptr, and its stack is reused before the exception is rethrown.
// except: cortex-m has no ucontext
#include <cstdio>
#include <cstring>
#include <exception>
#include <ucontext.h>
alignas(16) char stack[1 << 17];
ucontext_t scheduler, fiber;
std::exception_ptr failure;
struct Guard { ~Guard() { std::puts("fiber cleanup"); } };
void body() {
  try { Guard guard; swapcontext(&fiber, &scheduler); throw 8; } catch (...) { failure = std::current_exception(); }
}
int main() {
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack;
  fiber.uc_stack.ss_size = sizeof stack;
  fiber.uc_link = &scheduler;
  makecontext(&fiber, body, 0);
  swapcontext(&scheduler, &fiber);
  try { throw 1; } catch (int value) { std::printf("scheduler caught %d\n", value); }
  swapcontext(&scheduler, &fiber);
  std::memset(stack, 0xff, sizeof stack);
  try { std::rethrow_exception(failure); } catch (int value) { std::printf("fiber failed with %d\n", value); }
}
