// Two threads wait for each other by spinning inside handlers, so only preemption lets them finish.
// except: cortex-m has no threads
#include <atomic>
#include <cstdio>
#include <pthread.h>
std::atomic<int> turn;
void play(int first) {
  try { throw first; } catch (...) {
    for (int mine = first; mine < 4; mine += 2) {
      while (turn != mine) {}
      try { throw; } catch (int value) { std::printf("turn %d: player %d\n", mine, value); }
      turn++;
    }
  }
}
int main() {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void*) -> void* { play(1); return nullptr; }, nullptr);
  play(0);
  pthread_join(thread, nullptr);
}
