// Two tasks each throw, catch and rethrow, and are done long before the first tick. The toolchain's
// runtime is right only by that luck: `explore` moves the tick to where it is not.
// isa: cortex-m
#include <rtos.h>
int caught[2];
void work(int task) {
  try {
    try { throw task + 1; } catch (int) { throw; }
  } catch (int code) { caught[task] = code; }
}
int main() {
  rtos::spawn([] { work(0); });
  rtos::spawn([] { work(1); });
  rtos::run(250000);
  rtos::print("%d %d\n", caught[0], caught[1]);
}
