// An exception that leaves a thread's function terminates the program. The parent's handlers are
// on another stack and do not count.
// except: cortex-m has no threads
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <pthread.h>
int main() {
  std::set_terminate([] {
    try { throw; } catch (int value) { std::printf("terminate with %d\n", value); }
    std::exit(6);
  });
  try {
    pthread_t thread;
    pthread_create(&thread, nullptr, [](void*) -> void* { throw 9; }, nullptr);
    pthread_join(thread, nullptr);
  } catch (...) { std::puts("not reached"); }
}
