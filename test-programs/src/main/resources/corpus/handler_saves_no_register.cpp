// The catching function keeps nothing across a call, so it saves its return address and no register.
// flags: -O1 -fomit-frame-pointer
#include <cstdio>
int failures;
struct Error { ~Error() { failures++; } };
__attribute__((noinline)) void fail() { throw Error(); }
__attribute__((noinline)) void swallow() {
  try { fail(); } catch (...) {}
}
int main() {
  swallow();
  std::printf("destroyed %d\n", failures);
}
