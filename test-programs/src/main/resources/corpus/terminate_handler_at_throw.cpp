// A scope guard restores the terminate handler while the stack unwinds towards a noexcept frame.
// The library still calls the handler that was installed at the throw.
// compiler: gcc
#include <cstdio>
#include <cstdlib>
#include <exception>
[[noreturn]] void at_throw() { std::puts("the handler at the throw"); std::fflush(stdout); std::_Exit(3); }
struct Scoped {
  std::terminate_handler old = std::set_terminate(at_throw);
  ~Scoped() { std::set_terminate(old); }
};
__attribute__((noinline)) void work() { Scoped scoped; throw 1; }
void (*volatile call)() = work;
__attribute__((noinline)) void wall() noexcept { call(); }
int main() { wall(); }
