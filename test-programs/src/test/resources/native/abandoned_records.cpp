// longjmp leaves more handlers than there are records, under one that stays active.
#include <csetjmp>
#include <cstdio>
std::jmp_buf recover;
[[gnu::noinline]] void abandon() { try { throw 1; } catch (int) { std::longjmp(recover, 1); } }
[[gnu::noinline]] void attempt() { if (setjmp(recover) == 0) abandon(); }
int main() {
  try { throw 7; } catch (int) {
    for (int i = 0; i < 5000; i++) attempt();
    try { throw; } catch (int value) { std::printf("still %d\n", value); }
  }
}
