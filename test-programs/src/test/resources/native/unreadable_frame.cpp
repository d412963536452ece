// A frame gets its stack pointer from a register, so its code does not show its caller. A query from
// under it answers while no exception can lie above, and terminates once one can.
#include <cstdio>
#include <cstdlib>
#include <exception>
#ifdef __linux__
#include <thread>
#endif
extern "C" void unreadable(void (*)());
#if defined(__x86_64__)
asm(".pushsection .text\nunreadable: push %rbx; mov %rsp, %rbx; mov $64, %eax; sub %rax, %rsp\n"
    "call *%rdi; mov %rbx, %rsp; pop %rbx; ret\n.popsection");
#elif defined(__aarch64__)
asm(".pushsection .text\n.p2align 2\nunreadable: stp x19, x30, [sp, -16]!; mov x19, sp; sub x1, x19, 64; mov sp, x1\n"
    "blr x0; mov sp, x19; ldp x19, x30, [sp], 16; ret\n.popsection");
#else
asm(".pushsection .text.opaque,\"ax\"\n.syntax unified\n.p2align 2\n.thumb_func\nunreadable: push {r4, lr}; mov r4, sp\n"
    "sub r1, r4, #64; mov sp, r1; blx r0; mov sp, r4; pop {r4, pc}\n.popsection");
#endif
struct Counts { ~Counts() { std::printf("uncaught %d\n", std::uncaught_exceptions()); } };
void unwinds() { try { Counts counts; throw 1; } catch (int) {} }
int main() {
  std::set_terminate([] { std::puts("terminate"); std::fflush(stdout); std::_Exit(3); });
  unreadable(unwinds);
  try { throw 2; } catch (int) {
#ifdef __linux__
    std::thread(unreadable, unwinds).join();  // A gap lies between its stack and this record.
#else
    unwinds();
#endif
    unreadable([] { std::printf("current %d\n", bool(std::current_exception())); });
  }
}
