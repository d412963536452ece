// Two threads hide their exceptions through the ABI's block at the same time. Then two fibers swap
// the block, each through an address that it has kept, with no call of the runtime in between.
// except: cortex-m has no threads
#include <cstdio>
#include <exception>
#include <thread>
#include <ucontext.h>
struct Globals { void* caught_exceptions; unsigned uncaught_exceptions; };
extern "C" Globals* get_globals() noexcept asm("__cxa_get_globals");
void show(const char* place) {
  int value = 0;
  if (std::current_exception()) try { throw; } catch (int caught) { value = caught; }
  std::printf("%s: %d\n", place, value);
}
void hide(int value) {
  try { throw value; } catch (int) {
    Globals saved = *get_globals();
    *get_globals() = {};
    if (value == 1) std::thread(hide, 2).join();
    show("hidden");
    *get_globals() = saved;
    show("back");
  }
}
struct Fiber { ucontext_t context; Globals globals; } first, second;
void switch_twice(Fiber& from, Fiber& to) {
  volatile Globals* block = get_globals();
  for (int i = 0; i < 2; i++) {
    from.globals = {block->caught_exceptions, block->uncaught_exceptions};
    block->caught_exceptions = to.globals.caught_exceptions;
    block->uncaught_exceptions = to.globals.uncaught_exceptions;
    swapcontext(&from.context, &to.context);
  }
}
alignas(16) char fiber_stack[1 << 17];
int main() {
  hide(1);
  getcontext(&second.context);
  second.context.uc_stack = {fiber_stack, 0, sizeof fiber_stack};
  makecontext(&second.context, [] { switch_twice(second, first); }, 0);
  try { throw 3; } catch (int) {
    switch_twice(first, second);
    show("swapped");
  }
}
