// One function for each form of 32-bit ARM's unwind entries. It needs C++14.
#include <cstdio>
#ifdef __linux__
#include <iostream>  // for the many entries that it links in
#endif

struct Own {};
volatile int which;

extern "C" {
[[gnu::noinline]] void fail() {
  if (which) throw Own{};
}

[[gnu::noinline]] void quiet() noexcept { which = which + 1; }

[[gnu::noinline]] void promises() throw(int, double) {
  try { fail(); } catch (Own&) { std::puts("own"); }
}

[[gnu::noinline]] float keeps_doubles(float a, float b, float c) {
  fail();
  return a * b + c;
}

[[gnu::noinline]] void large_and_variable(int size) {
  char large[5000], variable[size];
  std::fgets(large, sizeof large, stdin);
  std::fgets(variable, size, stdin);
  fail();
}
}

int main() { promises(); }
