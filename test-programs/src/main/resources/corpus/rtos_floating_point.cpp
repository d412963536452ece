// Frequent ticks preempt tasks that keep sums in floating-point registers, and one that has none.
// One task throws through a frame that has saved some of those registers.
// isa: cortex-m
#include <rtos.h>
volatile float one = 1;
float sums[2];
unsigned whole;
[[gnu::noipa]] float check(int i) { if (i % 100 == 0) throw one * 2; return one; }
[[gnu::noipa]] float step(int i) { float kept = one; return check(i) * kept; }
int main() {
  rtos::spawn([] {
    float sum = 0;
    for (int i = 1; i <= 2000; i++) try { sum += step(i); } catch (float thrown) { sum += thrown; }
    sums[0] = sum;
  });
  rtos::spawn([] {
    float sum = 0;
    for (int i = 0; i < 20000; i++) sum += one / 4;
    sums[1] = sum;
  });
  rtos::spawn([] { for (volatile unsigned i = 1; i <= 10000; i = i + 1) whole += i; });
  rtos::run(997);
  rtos::print("%g %g %u, preempted %d\n", sums[0], sums[1], whole, rtos::ticks() > 20);
}
