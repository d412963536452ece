// Two threads take turns inside their handlers. Each must rethrow its own exception.
#include <cstdio>
#include <pthread.h>
#include <semaphore.h>

struct Error {
  int owner;
};

sem_t turn[3];  // For threads 1 and 2.

void work(int me) {
  sem_wait(&turn[me]);
  try {
    throw Error{me};
  } catch (const Error&) {
    sem_post(&turn[3 - me]);  // Let the other thread run while this handler is active.
    sem_wait(&turn[me]);
    try {
      throw;
    } catch (const Error& error) {
      std::printf("thread %d rethrew the error of thread %d\n", me, error.owner);
    }
  }
  sem_post(&turn[3 - me]);
}

int main() {
  sem_init(&turn[1], 0, 1);
  sem_init(&turn[2], 0, 0);
  pthread_t other;
  pthread_create(&other, nullptr, [](void*) -> void* { work(2); return nullptr; }, nullptr);
  work(1);
  pthread_join(other, nullptr);
}
