// A fiber library cures the per-thread state by loading the next fiber's copy of the ABI's block just
// before each switch. That must do no harm where each stack already has its own exceptions.
// except: cortex-m has no ucontext
#include <cstdio>
#include <exception>
#include <ucontext.h>
struct Globals { void* caught_exceptions; unsigned uncaught_exceptions; };
extern "C" Globals* get_globals() noexcept asm("__cxa_get_globals");
struct Fiber { ucontext_t context; Globals globals; } first, second;
__attribute__((noinline)) void switch_to(Fiber& from, Fiber& to) {
  from.globals = *get_globals();
  *get_globals() = to.globals;
  swapcontext(&from.context, &to.context);
}
void show(const char* place) {
  int value = 0;
  if (std::current_exception()) try { throw; } catch (int caught) { value = caught; }
  std::printf("%s: current %d, uncaught %d\n", place, value, std::uncaught_exceptions());
}
struct Switches { ~Switches() { switch_to(second, first); show("second, unwinding"); } };
void body() {
  show("second, new");
  try { Switches switches; throw 2; } catch (int) {
    switch_to(second, first);
    show("second, handling");
  }
  switch_to(second, first);
}
alignas(16) char fiber_stack[1 << 17];
int main() {
  getcontext(&second.context);
  second.context.uc_stack.ss_sp = fiber_stack;
  second.context.uc_stack.ss_size = sizeof fiber_stack;
  makecontext(&second.context, body, 0);
  try { throw 1; } catch (int) {
    switch_to(first, second);
    show("first, handling");
    switch_to(first, second);
    show("first, still handling");
  }
  switch_to(first, second);
  show("first, done");
}
