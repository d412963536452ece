// A thread leaves a handler by longjmp and ends. The C library gives its stack to the next thread,
// which runs the same code, and must not find the first one's exception.
// except: cortex-m has no threads
#include <csetjmp>
#include <cstdio>
#include <exception>
#include <pthread.h>
std::jmp_buf recover;
__attribute__((noinline)) void work() {
  std::printf("a new thread is in a handler: %d\n", bool(std::current_exception()));
  try { throw 1; } catch (int) { std::longjmp(recover, 1); }
}
void* body(void*) {
  if (!setjmp(recover)) work();
  return nullptr;
}
int main() {
  for (int i = 0; i < 2; i++) {
    pthread_t thread;
    pthread_create(&thread, nullptr, body, nullptr);
    pthread_join(thread, nullptr);
  }
}
