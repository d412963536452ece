// The last exception_ptr dies while its exception is in flight. The flight keeps the object alive,
// through a "throw;" as well, and a new pointer to it can be taken.
#include <cstdio>
#include <exception>
struct Error { int code; ~Error() { std::puts("destroyed"); } };
std::exception_ptr capture() { try { throw Error{6}; } catch (...) { return std::current_exception(); } }
__attribute__((noinline)) void relay() {
  try { std::rethrow_exception(capture()); } catch (...) { std::puts("relayed"); throw; }
}
int main() {
  std::exception_ptr kept;
  try { relay(); } catch (Error& error) { std::printf("caught %d\n", error.code); kept = std::current_exception(); }
  std::puts("handler ended");
}
