// Two tasks give way to each other until they have made as many switches as the argument says.
#include <rtos.h>

volatile int left;

void task() {
  while (left > 0) {
    left = left - 1;
    rtos::yield();
  }
}

int main(int, char** argv) {
  left = std::atoi(argv[1]);
  rtos::spawn(task);
  rtos::spawn(task);
  rtos::run();
  return left > 0;
}
