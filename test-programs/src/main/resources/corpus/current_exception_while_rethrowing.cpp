// "throw;" leaves a handler that has a local object. The handler is still active while that
// object's destructor runs, so the exception is both current and uncaught. Outside it is not current.
#include <cstdio>
#include <exception>
struct Probe {
  const char* place;
  __attribute__((noinline)) ~Probe() {
    std::printf("%s: current %d, uncaught %d\n", place, bool(std::current_exception()), std::uncaught_exceptions());
  }
};
__attribute__((noinline)) void relay() {
  Probe outside{"outside the handler"};
  try { throw 4; } catch (...) { Probe inside{"inside the handler"}; throw; }
}
int main() {
  try { relay(); } catch (int value) { std::printf("caught %d\n", value); }
}
