// The unexpected handler that runs is the one that was installed at the throw.
// flags: -std=c++14 -w -D_LIBCPP_DISABLE_DEPRECATION_WARNINGS
#include <cstdio>
#include <exception>
void at_throw() { std::puts("the handler at the throw"); throw 2; }
struct Scoped {
  std::unexpected_handler old = std::set_unexpected(at_throw);
  ~Scoped() { std::set_unexpected(old); }
};
__attribute__((noinline)) void work() { Scoped scoped; throw 'c'; }
__attribute__((noinline)) void wall() throw(int) { work(); }
int main() { try { wall(); } catch (int value) { std::printf("caught %d\n", value); } }
