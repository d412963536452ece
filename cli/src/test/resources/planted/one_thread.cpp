// It prints nothing, so only the monitor can tell whether a runtime is right.
#include <exception>
volatile int sink;
struct Error { ~Error() { sink = 1; } };
struct Counter { ~Counter() { sink = std::uncaught_exceptions(); } };
int main() {
  try { throw 0; } catch (int) {
    try {
      Counter counter;
      try { throw Error(); } catch (Error&) { throw; }
    } catch (...) {}
  }
}
