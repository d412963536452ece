// Four threads handle one exception object at once. The last to finish destroys it, once.
// except: cortex-m has no threads
#include <atomic>
#include <cstdio>
#include <exception>
#include <pthread.h>
std::atomic<int> sum, destroyed;
struct Error { int code; ~Error() { destroyed++; } };
std::exception_ptr shared;
pthread_barrier_t barrier;
void* work(void*) {
  try { std::rethrow_exception(shared); } catch (const Error& error) {
    if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) shared = nullptr;
    pthread_barrier_wait(&barrier);
    if (destroyed == 0) sum += error.code;
  }
  return nullptr;
}
int main() {
  try { throw Error{5}; } catch (...) { shared = std::current_exception(); }
  pthread_t threads[4];
  pthread_barrier_init(&barrier, nullptr, 4);
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, work, nullptr);
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
  std::printf("sum %d, destroyed %d\n", sum.load(), destroyed.load());
}
