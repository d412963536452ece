// The unexpected handler rethrows what the specification forbids. The specification lists
// std::bad_exception, so that is thrown in its place and the original is destroyed.
// flags: -std=c++14
#include <cstdio>
#include <exception>
int alive;
struct Error { Error() { alive++; } ~Error() { alive--; } };
__attribute__((noinline)) void fail() { throw Error(); }
__attribute__((noinline)) void promise() throw(int, std::bad_exception) { fail(); }
int main() {
  std::set_unexpected([] { std::puts("unexpected"); throw; });
  try { promise(); }
  catch (Error&) { std::puts("Error"); }
  catch (std::bad_exception&) { std::puts("bad_exception"); }
  std::printf("alive %d, current %d\n", alive, bool(std::current_exception()));
}
