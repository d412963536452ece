// "throw;" sends on the same object, changes and all, and each handler adjusts the address afresh.
#include <cstdio>
struct Left { int hops = 0; };
struct Right { int code = 8; };
struct Error : Left, Right { Error() {} ~Error() { std::puts("destroyed"); } };
__attribute__((noinline)) void relay(int depth) {
  if (depth == 0) throw Error();
  try { relay(depth - 1); } catch (Left& left) { left.hops++; throw; }
}
int main() {
  try {
    try { relay(3); } catch (Right& right) { std::printf("code %d\n", right.code); throw; }
  } catch (Error& error) { std::printf("hops %d\n", error.hops); }
}
