// A query from under the cold part of a large frame that has no unwind entry and never returns. Its
// code shows no caller, as a base's does, but "no exception" would be a wrong answer.
// isa: x86-64
// flags: -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-dwarf2-cfi-asm
#include <cstdio>
#include <cstdlib>
#include <exception>
volatile int fails = 1;
void (*volatile uses)(void*) noexcept = [](void*) noexcept {};
void (*volatile asks)() noexcept = []() noexcept { std::printf("current %d\n", bool(std::current_exception())); };
[[gnu::cold, gnu::noinline]] void complain() noexcept { fails = 2; }
void large() noexcept {
  char bytes[9000];
  uses(bytes);
  if (fails) {
    complain();
    asks();
    __builtin_trap();
  }
}
void (*volatile pointer)() noexcept = large;
int main() {
  std::set_terminate([] { std::puts("terminate"); std::fflush(stdout); std::_Exit(3); });
  try { throw 1; } catch (int) { pointer(); std::puts("returned"); }
}
