// libstdc++ counts a foreign exception as uncaught only after "throw;", so a scope guard sees a
// cancellation from there on.
#include <cstdio>
#include <exception>
#include <pthread.h>
struct Counts { ~Counts() { std::printf("uncaught %d\n", std::uncaught_exceptions()); } };
[[gnu::noinline]] void relay() {
  Counts after;
  try { Counts before; pthread_exit(nullptr); } catch (...) { throw; }
}
int main() {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void*) -> void* { Counts outer; relay(); return nullptr; }, nullptr);
  pthread_join(thread, nullptr);
}
