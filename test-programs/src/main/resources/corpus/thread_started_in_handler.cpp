// A new thread has no exception, whether its parent is handling one or unwinding. Its
// thread_local destructors can throw and catch.
// except: cortex-m has no threads
#include <cstdio>
#include <exception>
#include <pthread.h>
struct Local { ~Local() { try { throw 2; } catch (int) { std::puts("thread ends"); } } };
void* report(void*) {
  thread_local Local local;
  std::printf("current %d, uncaught %d\n", bool(std::current_exception()), std::uncaught_exceptions());
  return nullptr;
}
void spawn() {
  pthread_t thread;
  pthread_create(&thread, nullptr, report, nullptr);
  pthread_join(thread, nullptr);
}
struct Spawner { ~Spawner() { spawn(); } };
int main() {
  try { Spawner spawner; throw 1; } catch (int) { spawn(); }
}
