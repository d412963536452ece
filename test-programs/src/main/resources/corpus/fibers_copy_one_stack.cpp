// Fibers take turns on one stack, whose used part is copied out and in at each switch, as in libco
// and greenlet. Each waits in a handler at the same address, and must then rethrow its own exception.
// stock: differs
// except: cortex-m has no ucontext
#include <cstdio>
#include <cstring>
#include <exception>
#include <ucontext.h>
const int count = 36, used = 512;
alignas(16) char stack[1 << 16], copies[count][used];
ucontext_t scheduler, fibers[count];
int running, right, strays;
void body() {
  try { throw running; } catch (...) {
    swapcontext(&fibers[running], &scheduler);
    try { throw; } catch (int own) { right += own == running; }
  }
}
int main() {
  char* top = stack + sizeof stack - used;
  for (int turn = 0; turn < 2 * count; turn++) {
    running = turn % count;
    std::memcpy(top, copies[running], used);
    if (turn < count) {
      getcontext(&fibers[running]);
      fibers[running].uc_stack = {stack, 0, sizeof stack};
      fibers[running].uc_link = &scheduler;
      makecontext(&fibers[running], body, 0);
    }
    swapcontext(&scheduler, &fibers[running]);
    std::memcpy(copies[running], top, used);
    strays += bool(std::current_exception());
  }
  std::printf("%d fibers rethrew their own, and the scheduler saw %d\n", right, strays);
}
