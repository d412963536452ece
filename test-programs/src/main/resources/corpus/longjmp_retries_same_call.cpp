// A handler reports its error by longjmp, as a callback of libpng or Lua must, and the caller tries
// again. The second call has the first one's address and return address, but no handler.
// stock: differs
#include <csetjmp>
#include <cstdio>
#include <exception>
std::jmp_buf recover;
volatile int attempts;
__attribute__((noinline)) void decode() {
  std::printf("attempt %d starts in a handler: %d\n", attempts, bool(std::current_exception()));
  try { if (attempts == 1) throw 1; } catch (int) { std::longjmp(recover, 1); }
}
int main() {
  if (setjmp(recover)) std::printf("main is in a handler: %d\n", bool(std::current_exception()));
  attempts = attempts + 1;
  decode();
  std::puts("done");
}
