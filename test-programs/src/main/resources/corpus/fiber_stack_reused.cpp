// A fiber is dropped while it waits in a destructor that an exception runs, and a new fiber starts on
// the same stack. Neither it nor the scheduler has an exception in flight.
// stock: differs
// except: cortex-m has no ucontext
#include <cstdio>
#include <exception>
#include <ucontext.h>
alignas(16) char stack[1 << 17];
ucontext_t scheduler, fiber;
struct Flush { ~Flush() { swapcontext(&fiber, &scheduler); } };
void body() {
  std::printf("a new fiber has in flight: %d\n", std::uncaught_exceptions());
  try { Flush waits; throw 1; } catch (int) { std::puts("never"); }
}
int main() {
  for (int i = 0; i < 2; i++) {
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    makecontext(&fiber, body, 0);
    swapcontext(&scheduler, &fiber);
    std::printf("the scheduler has in flight: %d\n", std::uncaught_exceptions());
  }
}
