// The exception's own constructor throws. Its storage goes back through __cxa_free_exception,
// and it never counts as uncaught.
#include <cstdio>
#include <exception>
struct Stillborn {
  __attribute__((noinline)) Stillborn() { std::printf("constructing, uncaught %d\n", std::uncaught_exceptions()); throw 5; }
  ~Stillborn() { std::puts("never destroyed"); }
};
int main() {
  try { throw Stillborn(); }
  catch (Stillborn&) { std::puts("Stillborn"); }
  catch (int value) { std::printf("caught %d, uncaught %d\n", value, std::uncaught_exceptions()); }
}
