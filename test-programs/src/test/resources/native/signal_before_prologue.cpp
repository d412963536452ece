// A signal handler asks from under a function that has no unwind entry, and no frame yet. The C
// library's own __do_global_dtors_aux is one.
// isa: x86-64
#include <csignal>
#include <cstdio>
#include <exception>
extern "C" void stopped(void (*)());
asm(".pushsection .text\nstopped: int3; push %rbp; call *%rdi; pop %rbp; ret\n.popsection");
int main() {
  std::signal(SIGTRAP, [](int) { std::printf("current %d\n", bool(std::current_exception())); });
  void (*volatile pointer)(void (*)()) = stopped;
  try { throw 1; } catch (int) { pointer([] {}); std::puts("returned"); }
}
