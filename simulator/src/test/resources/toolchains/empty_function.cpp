// clang gives an unreachable function no code, so its empty FDE starts where the next one does.
#include <cstdio>
void never() { __builtin_unreachable(); }
__attribute__((noinline)) void fail() { throw 1; }
int main() { try { fail(); } catch (int) { std::puts("caught"); } }
