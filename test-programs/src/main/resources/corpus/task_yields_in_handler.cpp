// Two RTOS tasks each wait inside a handler, and then rethrow. The toolchain's runtime has one list
// of caught exceptions for the whole chip, so each task gets the other's.
// isa: cortex-m
// stock: differs
#include <cstdio>
#include <tasks.h>
struct Timeout { const char* device; };
void poll(const char* device) {
  try {
    try { throw Timeout{device}; } catch (const Timeout&) { tasks::yield(); throw; }
  } catch (Timeout timeout) { std::printf("the %s task reports the %s\n", device, timeout.device); tasks::yield(); }
}
int main() {
  tasks::spawn([] { poll("sensor"); });
  tasks::spawn([] { poll("radio"); });
  tasks::run();
}
