// With no handler the search fails, no destructor runs, and the program dies of SIGABRT.
#include <cstdio>
struct Guard { ~Guard() { std::puts("unwound"); } };
__attribute__((noinline)) void fail() { Guard guard; throw 1; }
int main() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::puts("throwing");
  try { fail(); } catch (long) { std::puts("wrong handler"); }
}
