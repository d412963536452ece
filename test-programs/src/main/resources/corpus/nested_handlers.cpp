// Three handlers are active in one frame. As each ends, the one around it is current again.
#include <cstdio>
__attribute__((noinline)) void show() {
  try { throw; } catch (int value) { std::printf("current %d\n", value); }
}
int main() {
  try { throw 1; } catch (int) {
    try { throw 2; } catch (int) {
      try { throw 3; } catch (int) { show(); }
      show();
    }
    show();
  }
}
