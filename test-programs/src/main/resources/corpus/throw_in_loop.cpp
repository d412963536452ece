// A thousand exceptions pass through the same frames. Each is destroyed, and none leaves a trace.
#include <cstdio>
int alive, cleanups;
struct Error { int value; explicit Error(int v) : value(v) { alive++; } ~Error() { alive--; } };
struct Guard { ~Guard() { cleanups++; } };
__attribute__((noinline)) void fail(int value) { Guard guard; throw Error(value); }
int main() {
  int sum = 0;
  for (int i = 1; i <= 1000; i++) {
    try { fail(i); } catch (Error& error) { sum += error.value; }
  }
  std::printf("sum %d, cleanups %d, alive %d\n", sum, cleanups, alive);
}
