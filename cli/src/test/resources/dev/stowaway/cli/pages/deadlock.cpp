#include <pthread.h>

pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

void take(pthread_mutex_t* outer, pthread_mutex_t* inner) {
  pthread_mutex_lock(outer);
  try { throw 1; } catch (int) {}
  pthread_mutex_lock(inner);
  pthread_mutex_unlock(inner);
  pthread_mutex_unlock(outer);
}

int main() {
  pthread_t other;
  pthread_create(&other, nullptr, [](void*) -> void* { take(&second, &first); return nullptr; }, nullptr);
  take(&first, &second);
  pthread_join(other, nullptr);
}
