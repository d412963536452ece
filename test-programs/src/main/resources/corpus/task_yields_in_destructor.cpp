// Two RTOS tasks each wait in a destructor that unwinding runs. The cleanup then ends with
// __cxa_end_cleanup(), which has no argument: the toolchain's runtime resumes the other's exception.
// isa: cortex-m
// stock: differs
#include <cstdio>
#include <exception>
#include <tasks.h>
struct Timeout { const char* device; };
struct BusLock {
  ~BusLock() { tasks::yield(); std::printf("in flight: %d\n", std::uncaught_exceptions()); }
};
__attribute__((noinline)) void transfer(const char* device) { BusLock lock; throw Timeout{device}; }
void poll(const char* device) {
  try { transfer(device); }
  catch (const Timeout& timeout) { std::printf("the %s task caught the %s\n", device, timeout.device); }
}
int main() {
  tasks::spawn([] { poll("sensor"); });
  tasks::spawn([] { poll("radio"); });
  tasks::run();
}
