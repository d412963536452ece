// One of everything that a debugger meets on a single thread. The tests find lines by their marks.
#include <cstdio>
#include <stdexcept>

int counter;
volatile bool spins;

struct Guard {
  ~Guard() { counter += 10; }
};

int twice(int value) { return 2 * value; }

void thrower(int depth) {
  int local = depth * 7;
  Guard guard;
  throw std::runtime_error("failed");  // THROW
}

void catcher() {
  try {
    thrower(6);  // CALL
  } catch (const std::exception& e) {
    std::printf("caught %s\n", e.what());  // HANDLER
    std::fflush(stdout);
  }
}

void outer() { catcher(); }

int main() {
  double half = 0.5;
  counter = 1;         // FIRST
  counter = twice(2);  // SECOND
  outer();             // OUTER
  std::printf("counter %d\n", counter);  // LAST
  std::fflush(stdout);
  while (spins) {
  }
  return half < 1 ? 3 : 0;
}
