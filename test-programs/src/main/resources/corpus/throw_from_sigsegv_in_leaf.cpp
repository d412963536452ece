// The fault is in a leaf function called from a handler. On ARM its return address is still in the
// link register, which only the signal frame has saved.
// flags: -O2 -fnon-call-exceptions
// compiler: gcc
// except: cortex-m has no signals
#include <csignal>
#include <cstdio>
int* volatile nowhere;
__attribute__((noinline)) void store(int* pointer) { *pointer = 1; }
int main() {
  struct sigaction action{};
  action.sa_handler = [](int) { throw 'F'; };
  sigaction(SIGSEGV, &action, nullptr);
  try { throw 3; } catch (int) {
    try { store(nowhere); } catch (char name) { std::printf("caught %c\n", name); }
    try { throw; } catch (int value) { std::printf("still handling %d\n", value); }
  }
}
