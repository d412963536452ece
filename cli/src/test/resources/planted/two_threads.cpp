// Neither thread waits in its handler, so they meet there only if one is preempted.
#include <pthread.h>
static void* work(void* number) {
  try {
    try { throw number; } catch (void*) { throw; }
  } catch (void*) {}
  return nullptr;
}
int main() {
  pthread_t threads[2];
  for (pthread_t& each : threads) pthread_create(&each, nullptr, work, &each);
  for (pthread_t each : threads) pthread_join(each, nullptr);
}
