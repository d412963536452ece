// Functions that cannot throw need no unwind entry. With these flags clang++ emits none (g++ also
// needs -fno-dwarf2-cfi-asm); on 32-bit ARM they are marked cantunwind by default. The exception
// state is queried from below such frames.
// flags: -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables
// limit: a frame with no unwind entry hides the record above it
#include <cstdio>
#include <exception>
int in_flight = -1, has_current = -1;
struct Transaction {
  __attribute__((noinline)) ~Transaction() { in_flight = std::uncaught_exceptions(); }
};
std::exception_ptr* kept;
__attribute__((noinline)) void keep() noexcept {
  *kept = std::current_exception();
  has_current = bool(*kept);
}
__attribute__((noinline)) void fail() { Transaction transaction; throw 1; }
int main() {
  std::exception_ptr pointer;
  kept = &pointer;
  try { fail(); } catch (...) { keep(); }
  std::printf("uncaught in destructor: %d\n", in_flight);
  std::printf("current exception in noexcept helper: %d\n", has_current);
}
