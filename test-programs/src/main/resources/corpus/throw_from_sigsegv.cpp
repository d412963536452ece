// A SIGSEGV handler throws, from the same stack and then from an alternate one. The faulting
// instruction is not a call, so its own address, not the one before, selects the cleanup.
// flags: -fnon-call-exceptions
// compiler: gcc
// except: cortex-m has no signals
// on arm: stock: differs
#include <csignal>
#include <cstdio>
#include <initializer_list>
struct Fault { void* address; };
struct Guard { ~Guard() { std::puts("cleanup"); } };
alignas(16) char alternate[1 << 17];
int* volatile nowhere = reinterpret_cast<int*>(16);
__attribute__((noinline)) int load() { Guard guard; return *nowhere; }
int main() {
  stack_t stack{alternate, 0, sizeof alternate};
  sigaltstack(&stack, nullptr);
  for (int where : {0, int(SA_ONSTACK)}) {
    struct sigaction action{};
    action.sa_sigaction = [](int, siginfo_t* info, void*) { throw Fault{info->si_addr}; };
    action.sa_flags = SA_SIGINFO | SA_NODEFER | where;
    sigaction(SIGSEGV, &action, nullptr);
    try { std::printf("loaded %d\n", load()); }
    catch (Fault fault) { std::printf("fault at the pointer %d\n", fault.address == nowhere); }
  }
}
