// Two threads take turns: both throw, both sit inside their handlers, and then both rethrow.
// State shared between threads would give the first thread the second one's exception.
// except: cortex-m has no threads
#include <cstdio>
#include <initializer_list>
#include <pthread.h>
#include <semaphore.h>
sem_t turns[2];
void pass_turn(long id) { sem_post(&turns[1 - id]); sem_wait(&turns[id]); }
void* work(void* argument) {
  long id = reinterpret_cast<long>(argument);
  sem_wait(&turns[id]);
  try {
    try { throw id; } catch (...) { pass_turn(id); throw; }
  } catch (long value) {
    std::printf("thread %ld rethrew %ld\n", id, value);
    pass_turn(id);
  }
  sem_post(&turns[1 - id]);
  return nullptr;
}
int main() {
  pthread_t threads[2];
  for (long id : {0, 1}) sem_init(&turns[id], 0, id == 0);
  for (long id : {0, 1}) pthread_create(&threads[id], nullptr, work, reinterpret_cast<void*>(id));
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
}
