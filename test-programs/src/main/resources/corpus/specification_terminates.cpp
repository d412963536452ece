// The unexpected handler throws something that the specification forbids as well.
// flags: -std=c++14
#include <cstdio>
#include <cstdlib>
#include <exception>
struct Guard { ~Guard() { std::puts("cleanup"); } };
__attribute__((noinline)) void fail() { throw 1; }
__attribute__((noinline)) void promise() throw(char) { Guard guard; fail(); }
int main() {
  std::set_unexpected([] { std::puts("unexpected"); throw 2.5; });
  std::set_terminate([] { std::puts("terminate"); std::exit(5); });
  try { promise(); } catch (...) { std::puts("not reached"); }
}
