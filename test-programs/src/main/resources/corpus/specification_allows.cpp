// A dynamic exception specification lets its listed types, and classes derived from them, pass.
// flags: -std=c++14
#include <cstdio>
struct Base {};
struct Derived : Base {};
struct Guard { ~Guard() { std::puts("cleanup"); } };
__attribute__((noinline)) void fail(int which) { if (which) throw which; throw Derived(); }
__attribute__((noinline)) void promise(int which) throw(Base, int) { Guard guard; fail(which); }
int main() {
  try { promise(0); } catch (Derived&) { std::puts("Derived"); }
  try { promise(2); } catch (int value) { std::printf("int %d\n", value); }
}
