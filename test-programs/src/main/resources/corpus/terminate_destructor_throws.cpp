// A second exception escapes from a destructor during unwinding, which calls std::terminate.
#include <cstdio>
#include <cstdlib>
#include <exception>
// Volatile, or g++ deduces that nothing leaves fail() and drops the handler in main.
volatile bool armed = true;
struct Bomb { __attribute__((noinline)) ~Bomb() noexcept(false) { std::puts("second throw"); if (armed) throw 2; } };
__attribute__((noinline)) void fail() { Bomb bomb; throw 1; }
int main() {
  std::set_terminate([] { std::puts("terminate"); std::exit(4); });
  try { fail(); } catch (...) { std::puts("not reached"); }
}
