// Each of 400 frames has a scope guard that asks for the uncaught count twice, and for the current
// exception, all under a handler.
#include <cstdio>
#include <exception>
int rollbacks, under_handler;
struct Guard {
  int before = std::uncaught_exceptions();
  ~Guard() {
    rollbacks += std::uncaught_exceptions() > before;
    under_handler += bool(std::current_exception());
  }
};
__attribute__((noinline)) void descend(int levels) {
  Guard guard;
  if (levels == 1) throw 2;
  descend(levels - 1);
}
int main() {
  try { throw 1; } catch (int) {
    try { descend(400); } catch (int) {}
  }
  std::printf("%d rollbacks, %d under a handler\n", rollbacks, under_handler);
}
