// A handler calls through an assembly routine that has no unwind entry, like C code built without
// unwind tables. The callback rethrows and catches locally, so nothing unwinds through the routine.
#include <cstdio>
#include <cstdlib>
#include <exception>
extern "C" void call_opaque(void (*)());
#if defined(__x86_64__)
asm(".pushsection .text\ncall_opaque: push %rax; call *%rdi; pop %rax; ret\n.popsection");
#elif defined(__aarch64__)
asm(".pushsection .text\n.p2align 2\ncall_opaque: str x30,[sp,-16]!; blr x0; ldr x30,[sp],16; ret\n.popsection");
#elif defined(__arm__)
asm(".pushsection .text.opaque,\"ax\"\n.p2align 2\n.type call_opaque,%function\ncall_opaque: push {r4,lr}; blx r0; pop {r4,pc}\n.popsection");
#endif
void callback() {
  std::printf("current exception: %d\n", bool(std::current_exception()));
  try { throw; } catch (int value) { std::printf("rethrown %d\n", value); }
}
int main() {
  std::set_terminate([] { std::puts("terminate"); std::fflush(stdout); std::_Exit(1); });
  try { throw 9; } catch (...) { call_opaque(callback); }
  std::puts("done");
}
