// "throw;" after the last handler has ended calls std::terminate, with no current exception.
#include <cstdio>
#include <cstdlib>
#include <exception>
int main() {
  std::set_terminate([] { std::printf("terminate: current %d\n", bool(std::current_exception())); std::exit(3); });
  try { throw 1; } catch (int) { std::puts("handled"); }
  try { throw; } catch (...) { std::puts("not reached"); }
}
