// Destructors throw and catch while unwinding, so that three exceptions are in flight at once.
#include <cstdio>
#include <exception>
struct Nest {
  int level;
  __attribute__((noinline)) ~Nest() {
    std::printf("level %d: uncaught %d\n", level, std::uncaught_exceptions());
    if (level == 3) return;
    try { Nest inner{level + 1}; throw level; }
    catch (int value) { std::printf("caught %d: uncaught %d\n", value, std::uncaught_exceptions()); }
  }
};
int main() {
  try { Nest nest{1}; throw 0; } catch (int) { std::printf("main: uncaught %d\n", std::uncaught_exceptions()); }
}
