// The control for the other task programs: tasks that yield only while no exception is active work
// on every runtime, and keep their registers across both a switch and a throw.
// isa: cortex-m
#include <cstdio>
#include <tasks.h>
volatile float step = 0.5f;
__attribute__((noinline)) void fail(int round) { throw round; }
void count(char name, float total) {
  for (int round = 0; round < 2; round++) {
    total += step;
    tasks::yield();
    try { fail(round); } catch (int thrown) { std::printf("%c: round %d, total %d\n", name, thrown, int(total * 2)); }
  }
}
int main() {
  tasks::spawn([] { count('a', 1); });
  tasks::spawn([] { count('b', 10); });
  tasks::run();
}
