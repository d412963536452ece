// One throw passes 10,000 frames, each with a cleanup.
#include <cstdio>
int cleanups, out_of_order;
struct Guard { int height; ~Guard() { out_of_order += height != cleanups++; } };
__attribute__((noinline)) void descend(int height) {
  Guard guard{height};
  if (height == 0) throw 42;
  descend(height - 1);
}
int main() {
  try { descend(9999); } catch (int value) {
    std::printf("caught %d after %d cleanups, %d out of order\n", value, cleanups, out_of_order);
  }
}
