// A library with a C interface, which may hold a private copy of either C++ runtime.
#include <cstdio>
#include <cstdlib>
#include <exception>
struct Noisy { ~Noisy() { std::puts("the plug-in's exception is destroyed"); } };
extern "C" void work(void (*callback)()) {
  try { throw Noisy{}; } catch (Noisy&) {
    std::exception_ptr kept = std::current_exception();
    try { std::rethrow_exception(kept); } catch (Noisy&) { callback(); }
  }
  std::fflush(stdout);
}
extern "C" void give_up() {
  std::set_terminate([] { std::puts("the plug-in's handler"); std::fflush(stdout); std::_Exit(3); });
  std::terminate();
}
