// The first handler that matches wins, even if a later one fits better, and a frame whose handlers
// all miss is passed over.
#include <cstdio>
struct Base {};
struct Middle : Base {};
struct Leaf : Middle {};
__attribute__((noinline)) void fail() { throw Leaf(); }
__attribute__((noinline)) void misses() {
  try { fail(); } catch (int) { std::puts("int"); } catch (Leaf*) { std::puts("pointer"); }
}
int main() {
  try {
    try { misses(); } catch (Middle&) { std::puts("Middle"); }
  } catch (Leaf&) { std::puts("Leaf"); }
  try { throw Base(); } catch (Middle&) { std::puts("Middle"); } catch (Base&) { std::puts("Base"); }
}
