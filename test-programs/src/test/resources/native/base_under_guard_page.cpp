// A hand-written base with no frame sits at the very end of its mapping. The search for its caller
// must not read the guard page above it.
// isa: x86-64
#include <sys/mman.h>
#include <cstdio>
#include <cstdlib>
#include <exception>
extern "C" void start(char* top, void (*)());
asm(".pushsection .text\nstart: mov %rdi, %rsp; call *%rsi; ud2\n.popsection");
int main() {
  constexpr int bytes = 1 << 16;
  auto* stack = static_cast<char*>(mmap(nullptr, 2 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(stack, bytes, PROT_READ | PROT_WRITE);
  try { throw 1; } catch (int) {
    start(stack + bytes, [] { std::printf("current %d\n", bool(std::current_exception())); std::exit(0); });
  }
}
