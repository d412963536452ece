// 64 threads are all unwinding at one moment, and all inside a handler at another.
// except: cortex-m has no threads
#include <atomic>
#include <cstdio>
#include <exception>
#include <pthread.h>
const int count = 64;
pthread_barrier_t barrier;
std::atomic<int> saw_one_uncaught, rethrew_their_own;
struct Meet {
  ~Meet() { pthread_barrier_wait(&barrier); saw_one_uncaught += std::uncaught_exceptions() == 1; }
};
void* work(void* token) {
  try { Meet meet; throw token; } catch (...) {
    pthread_barrier_wait(&barrier);
    try { throw; } catch (void* thrown) { rethrew_their_own += thrown == token; }
  }
  return nullptr;
}
int main() {
  pthread_t threads[count];
  pthread_barrier_init(&barrier, nullptr, count);
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, work, &thread);
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
  std::printf("%d saw one uncaught, %d rethrew their own\n", saw_one_uncaught.load(), rethrew_their_own.load());
}
