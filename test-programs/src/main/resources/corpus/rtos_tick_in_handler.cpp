// The tick preempts each of two tasks inside a handler, and each then rethrows. The toolchain's
// runtime has one list of caught exceptions for the whole chip, so each task gets the other's.
// isa: cortex-m
// stock: differs
#include <rtos.h>
struct Timeout { const char* device; };
volatile int stage;
void await(int wanted) { while (stage != wanted) {} }
void poll(const char* device, int turn) {
  await(turn);
  try {
    try { throw Timeout{device}; } catch (const Timeout&) { stage = turn + 1; await(turn + 2); throw; }
  } catch (Timeout timeout) { rtos::print("the %s task reports the %s\n", device, timeout.device); }
  stage = turn + 3;
}
int main() {
  rtos::spawn([] { poll("sensor", 0); });
  rtos::spawn([] { poll("radio", 1); });
  rtos::run();
}
