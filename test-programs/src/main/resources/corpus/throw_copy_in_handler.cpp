// "throw e" makes a new exception of the static type. The old one ends as the new one leaves.
#include <cstdio>
struct Base {
  int generation = 0;
  Base() = default;
  Base(const Base& other) : generation(other.generation + 1) {}
  ~Base() { std::printf("destroy generation %d\n", generation); }
};
struct Derived : Base { Derived() {} };
__attribute__((noinline)) void relay() {
  try { throw Derived(); } catch (Base& error) { throw error; }
}
int main() {
  try { relay(); }
  catch (Derived&) { std::puts("still Derived"); }
  catch (Base& error) { std::printf("sliced, generation %d\n", error.generation); }
}
