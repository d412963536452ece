// Two RTOS tasks sleep inside their handlers. Each must rethrow its own exception.
// isa: cortex-m
// stock: differs
#include <cstdio>
#include <rtos.h>

struct Timeout {
  const char* device;
};

void poll(const char* device, unsigned patience) {
  try {
    throw Timeout{device};
  } catch (const Timeout&) {
    rtos::sleep(patience);  // The other task runs while this handler is active.
    try {
      throw;
    } catch (const Timeout& timeout) {
      std::printf("the %s task reports the %s\n", device, timeout.device);
    }
  }
}

void sensor_task() {
  poll("sensor", 1);
}

void radio_task() {
  poll("radio", 2);
}

int main() {
  rtos::spawn(sensor_task);
  rtos::spawn(radio_task);
  rtos::run();
}
