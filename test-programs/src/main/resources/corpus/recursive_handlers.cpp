// Two hundred frames are each inside a handler, and each finds its own exception on the way back.
#include <cstdio>
__attribute__((noinline)) int descend(int level) {
  if (level == 0) return 0;
  try { throw level; } catch (...) {
    int correct = descend(level - 1);
    try { throw; } catch (int value) { return correct + (value == level); }
  }
}
int main() { std::printf("%d found their own\n", descend(200)); }
