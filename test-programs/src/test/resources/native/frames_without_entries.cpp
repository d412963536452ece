// Queries from under compiled frames that have no unwind entry, and that cannot be followed from
// their call to a return. Each is called by name and through a pointer, in a handler in a destructor.
// flags: -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-dwarf2-cfi-asm
#include <alloca.h>
#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <exception>
#define OPAQUE [[gnu::noinline]] void
std::jmp_buf back;
volatile int choice = 3, sink;
int right;
OPAQUE ask() noexcept {
  int current = 0;
  if (std::current_exception()) try { throw; } catch (int value) { current = value; }
  right += current == 2 && std::uncaught_exceptions() == 1;
}
void (*volatile asks)() noexcept = ask;
void (*volatile uses)(void*) noexcept = [](void*) noexcept {};
#define CASE(n) case n: sink = sink * (n + 3) + n; uses(nullptr); break;
#define TABLE switch (choice & 7) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) }
#define TEN(s) s s s s s s s s s s
OPAQUE table_after(int) noexcept { asks(); TABLE sink = 0; }
OPAQUE table_around(int) noexcept { TABLE asks(); TABLE sink = 0; }
OPAQUE grows_after(int size) noexcept { asks(); uses(alloca(size)); sink = 0; }
OPAQUE grows_around(int size) noexcept { for (int i = 0; i < choice; i++) { char bytes[size]; uses(bytes); if (i == 1) asks(); } }
OPAQUE large(int) noexcept { char bytes[9000]; uses(bytes); asks(); uses(bytes); }
OPAQUE long_path(int) noexcept { asks(); TEN(TEN(TEN(sink = sink + 1; sink = sink ^ 5;))) }
[[noreturn]] OPAQUE never(int) noexcept { asks(); std::longjmp(back, 1); }
[[noreturn]] OPAQUE never_large(int) noexcept { char bytes[9000]; uses(bytes); asks(); std::longjmp(back, 1); }
[[noreturn]] OPAQUE never_grown(int size) noexcept { uses(alloca(size)); asks(); std::longjmp(back, 1); }
[[noreturn]] OPAQUE never_table(int) noexcept { TABLE asks(); std::longjmp(back, 1); }
[[noreturn]] OPAQUE never_realigned(int size) noexcept {
  alignas(64) char bytes[64];
  uses(bytes);
  uses(alloca(size));
  asks();
  std::longjmp(back, 1);
}
[[noreturn]] OPAQUE never_variadic(int first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  sink = va_arg(rest, int);
  asks();
  std::longjmp(back, 1);
}
template <auto function>
OPAQUE attempt(const char* name) {
  static volatile auto pointer = function;
  right = 0;
  try { throw 2; } catch (int) {
    if (setjmp(back) == 0) function(16 * choice);
    if (setjmp(back) == 0) pointer(16 * choice);
  }
  std::printf("%s: %d\n", name, right);
}
#define ATTEMPT(function) attempt<function>(#function);
struct Attempts {
  ~Attempts() {
    ATTEMPT(table_after) ATTEMPT(table_around) ATTEMPT(grows_after) ATTEMPT(grows_around) ATTEMPT(large)
    ATTEMPT(long_path) ATTEMPT(never) ATTEMPT(never_large) ATTEMPT(never_grown) ATTEMPT(never_table)
    ATTEMPT(never_realigned) ATTEMPT(never_variadic)
  }
};
int main() {
  try { Attempts attempts; throw 1; } catch (int) {}
}
