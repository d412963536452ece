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

#ifdef __thumb2__
// The second halfword of the b.w looks like an IT instruction.
asm(R"(
  .pushsection .text
  .thumb_func
back:
  bx lr
  b.w back
  .thumb_func
choose:
  cmp r0, r0
  itt eq
  moveq.w r0, #1
  addeq r0, r0, #1
  b back
  .popsection)");
extern "C" int choose();
#else
int choose() { return 2; }
#endif

int main() {
  double half = 0.5;
  counter = 1;         // FIRST
  counter = twice(2);  // SECOND
  outer();             // OUTER
  std::printf("counter %d\n", counter);  // LAST
  std::fflush(stdout);
  while (spins) {
  }
  return half < 1 ? 1 + choose() : 0;
}
