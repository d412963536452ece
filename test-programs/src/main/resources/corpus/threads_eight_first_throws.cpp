// Eight threads each make their first throw, and rethrow it. A runtime that sets itself up at its
// first use has eight candidates for doing so.
// except: cortex-m has no threads
#include <cstdio>
#include <pthread.h>

constexpr long threads = 8;
long caught[threads];

void* work(void* argument) {
  long id = reinterpret_cast<long>(argument);
  try {
    try { throw id; } catch (...) { throw; }
  } catch (long value) {
    caught[id] = value;
  }
  return nullptr;
}

int main() {
  pthread_t all[threads];
  for (long id = 0; id < threads; id++) pthread_create(&all[id], nullptr, work, reinterpret_cast<void*>(id));
  for (pthread_t thread : all) pthread_join(thread, nullptr);
  for (long value : caught) std::printf("%ld", value);
  std::puts("");
}
