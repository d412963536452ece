// Two fibers on one thread yield inside their handlers. Each must rethrow its own exception.
// stock: differs
#include <cstdio>
#include <ucontext.h>

struct Error {
  int owner;
};

ucontext_t scheduler, fibers[2];
alignas(16) char stacks[2][65536];

void work(int me) {
  try {
    throw Error{me + 1};  // The output counts fibers from 1.
  } catch (const Error&) {
    swapcontext(&fibers[me], &scheduler);  // Yield while this handler is active.
    try {
      throw;
    } catch (const Error& error) {
      std::printf("fiber %d rethrew the error of fiber %d\n", me + 1, error.owner);
    }
  }
}

void prepare(int id, void (*body)()) {
  getcontext(&fibers[id]);
  fibers[id].uc_stack.ss_sp = stacks[id];
  fibers[id].uc_stack.ss_size = sizeof stacks[id];
  fibers[id].uc_link = &scheduler;
  makecontext(&fibers[id], body, 0);
}

int main() {
  prepare(0, [] { work(0); });
  prepare(1, [] { work(1); });
  for (int turn = 0; turn < 4; turn++) {
    swapcontext(&scheduler, &fibers[turn % 2]);
  }
}
