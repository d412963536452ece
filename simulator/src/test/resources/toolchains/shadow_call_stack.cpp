// Each function returns by its copy on the shadow call stack, also after a handler and a tail call.
#include <exception>
#include <unistd.h>
static void say(const char* text) { write(1, text, __builtin_strlen(text)); }
struct Noisy { ~Noisy() { say("cleanup\n"); } };
[[gnu::noinline]] void descend(int levels) { Noisy noisy; if (levels == 0) throw 42; descend(levels - 1); }
[[gnu::noinline]] void ends_with_handler() { try { descend(0); } catch (...) { say("tail\n"); } }
[[gnu::noinline]] void passes_on() { try { descend(1); } catch (int) { say("caught\n"); throw; } }
[[gnu::noinline]] int run() {
  ends_with_handler();
  say(std::current_exception() ? "stale\n" : "none\n");
  try { passes_on(); } catch (int value) { return value; }
  return 0;
}
static void* shadow[4096];
[[clang::no_sanitize("shadow-call-stack")]] int main() {
  asm volatile("mov x18, %0" ::"r"(shadow));
  _exit(run());
}
