// A call through a null pointer faults. The signal handler still finds the exception that is being
// handled, although the interrupted frame has no code at all.
// except: cortex-m has no signals
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
void (*volatile nothing)();
void on_fault(int) {
  std::printf("current exception: %d\n", bool(std::current_exception()));
  std::fflush(stdout);
  std::_Exit(5);
}
int main() {
  std::signal(SIGSEGV, on_fault);
  try { throw 1; } catch (int) { nothing(); }
}
