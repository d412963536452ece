// Two threads each throw, rethrow and catch, with nothing to order them. A run shows one
// interleaving; `stowaway explore` tries the others.
// except: cortex-m has no threads
#include <cstdio>
#include <thread>

int caught[2];

void work(int id) {
  try {
    try { throw id + 10; } catch (...) { throw; }
  } catch (int value) {
    caught[id] = value;
  }
}

int main() {
  std::thread first(work, 0), second(work, 1);
  first.join();
  second.join();
  std::printf("the threads caught %d and %d\n", caught[0], caught[1]);
}
