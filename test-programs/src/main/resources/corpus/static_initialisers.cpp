// Exceptions work before main and after it, and a local static whose initialiser threw is tried
// again (__cxa_guard_abort).
#include <cstdio>
__attribute__((noinline)) void survive(const char* when) {
  try { throw when; } catch (const char* text) { std::printf("caught %s\n", text); }
}
struct Global { Global() { survive("before main"); } ~Global() { survive("after main"); } } global;
int attempts;
__attribute__((noinline)) int flaky() { if (++attempts < 3) throw attempts; return attempts; }
int lazy() { static int value = flaky(); return value; }
int main() {
  for (int i = 0; i < 4; i++) {
    try { std::printf("value %d\n", lazy()); } catch (int attempt) { std::printf("attempt %d failed\n", attempt); }
  }
}
