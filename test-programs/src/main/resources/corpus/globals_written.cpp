// A library hides the exception state by clearing the ABI's block, and later puts it back. Meanwhile
// throws and catches go on from what was written.
#include <cstdio>
#include <exception>
struct Globals { void* caught_exceptions; unsigned uncaught_exceptions; };
extern "C" Globals* get_globals() noexcept asm("__cxa_get_globals");
int current() {
  if (!std::current_exception()) return 0;
  try { throw; } catch (int value) { return value; }
}
void show(const char* place) { std::printf("%s: current %d, uncaught %d\n", place, current(), std::uncaught_exceptions()); }
struct Shows { const char* place; ~Shows() { show(place); } };
struct Hidden {
  Globals saved = *get_globals();
  Hidden() { *get_globals() = {}; }
  ~Hidden() { *get_globals() = saved; }
};
__attribute__((noinline)) void hide() {
  {
    Hidden hidden;
    show("hidden");
    try { Shows shows{"inner cleanup"}; throw 3; } catch (int) { show("inner handler"); }
    show("still hidden");
  }
  show("back");
}
struct Hides { ~Hides() { hide(); } };
int main() {
  try { throw 1; } catch (int) {
    try { Hides hides; throw 2; } catch (int) { show("second handler"); }
  }
  get_globals()->uncaught_exceptions = 5;
  try { Shows shows{"counting on"}; throw 4; } catch (int) {}
  get_globals()->uncaught_exceptions -= 5;
  show("end");
}
