// Libraries older than std::uncaught_exceptions read the ABI's per-thread block themselves.
#include <cstdio>
struct Globals { void* caught_exceptions; unsigned uncaught_exceptions; };
// Under a name of its own, since <cxxabi.h> declares it as const or not at all.
extern "C" Globals* get_globals() asm("__cxa_get_globals");
__attribute__((noinline)) void show(const char* place) {
  Globals* globals = get_globals();
  std::printf("%s: caught %d, uncaught %u\n", place, globals->caught_exceptions != nullptr, globals->uncaught_exceptions);
}
struct Probe { const char* place; ~Probe() { show(place); } };
int main() {
  show("before");
  try { Probe probe{"unwinding"}; throw 1; } catch (int) {
    show("handling");
    try { Probe probe{"both"}; throw 2; } catch (int) {}
  }
  show("after");
}
