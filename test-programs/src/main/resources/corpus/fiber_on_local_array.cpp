// The fiber's stack is a local array of a function that is in a handler. On ARM64 the array ends at
// that function's CFA, so two live frames have the same one.
// except: cortex-m has no ucontext
#include <cstdio>
#include <ucontext.h>
ucontext_t owner, fiber;
void body() {
  try { throw 4; } catch (int value) { std::printf("the fiber caught %d\n", value); }
}
int main() {
  char stack[65536];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &owner;
  makecontext(&fiber, body, 0);
  try {
    try { throw 1; } catch (int) { swapcontext(&owner, &fiber); throw; }
  } catch (int value) {
    std::printf("main caught %d\n", value);
  }
}
