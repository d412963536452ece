// Fault: two threads may each create the key, and the second then replaces the first.
#include <pthread.h>
#include <stdlib.h>
static pthread_key_t key;
static volatile bool created;
extern "C" void* __cxa_get_globals() noexcept {
  if (!created) {
    pthread_key_create(&key, free);
    created = true;
  }
  void* block = pthread_getspecific(key);
  if (!block) pthread_setspecific(key, block = calloc(3, sizeof(void*)));
  return block;
}
extern "C" void* __cxa_get_globals_fast() noexcept { return __cxa_get_globals(); }
