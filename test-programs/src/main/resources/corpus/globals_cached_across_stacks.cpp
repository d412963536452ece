// A thread fetches the address of its uncaught count once, as folly does, and then also uses it on a
// fiber. Another thread, which runs meanwhile, has a count of its own.
// except: cortex-m has no ucontext
#include <cstdio>
#include <thread>
#include <ucontext.h>
struct Globals { void* caught_exceptions; unsigned uncaught_exceptions; };
extern "C" Globals* get_globals() noexcept asm("__cxa_get_globals");
__attribute__((noinline)) unsigned uncaught() {
  thread_local unsigned* count = &get_globals()->uncaught_exceptions;
  return *count;
}
void show(const char* place) { std::printf("%s: %u\n", place, uncaught()); }
struct Shows { const char* place; ~Shows() { show(place); } };
struct AsksAnotherThread { ~AsksAnotherThread() { std::thread(show, "other thread").join(); } };
void body() {
  try { Shows shows{"unwinding fiber"}; AsksAnotherThread asks; throw 1; } catch (int) { show("handler"); }
}
alignas(16) char fiber_stack[1 << 17];
ucontext_t scheduler, fiber;
int main() {
  show("start");
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = fiber_stack;
  fiber.uc_stack.ss_size = sizeof fiber_stack;
  fiber.uc_link = &scheduler;
  makecontext(&fiber, body, 0);
  swapcontext(&scheduler, &fiber);
  show("end");
}
