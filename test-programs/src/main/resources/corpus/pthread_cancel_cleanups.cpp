// Cancellation unwinds out of pthread_cond_wait: the C library's own cleanup takes the mutex back,
// and libstdc++ lets a handler name the unwinding as __forced_unwind.
// library: libstdc++
// except: cortex-m has no threads
#include <cstdio>
#include <cxxabi.h>
#include <pthread.h>
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t never = PTHREAD_COND_INITIALIZER;
void unlock(void*) {
  std::printf("mutex held %d\n", pthread_mutex_trylock(&mutex) != 0);
  pthread_mutex_unlock(&mutex);
}
void* wait_forever(void*) {
  try {
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, nullptr);
    for (;;) pthread_cond_wait(&never, &mutex);
    pthread_cleanup_pop(0);
  } catch (int) { std::puts("int"); }
  catch (abi::__forced_unwind&) { std::puts("forced unwind"); throw; }
  return nullptr;
}
int main() {
  pthread_t thread;
  void* result;
  pthread_create(&thread, nullptr, wait_forever, nullptr);
  pthread_cancel(thread);
  pthread_join(thread, &result);
  std::printf("cancelled %d\n", result == PTHREAD_CANCELED);
}
