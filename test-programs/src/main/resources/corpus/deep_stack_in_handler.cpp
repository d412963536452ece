// A destructor and a handler overwrite 64 kB below their frame, and the exception is still there.
#include <cstdio>
__attribute__((noinline)) int scribble(int depth) {
  volatile unsigned char bytes[1024];
  for (auto& byte : bytes) byte = 0xa5;
  return depth == 0 ? 0 : scribble(depth - 1) + (bytes[depth] == 0xa5);
}
struct Guard { ~Guard() { std::printf("destructor went %d deep\n", scribble(64)); } };
__attribute__((noinline)) void fail() { Guard guard; throw 6; }
int main() {
  try { fail(); } catch (...) {
    std::printf("handler went %d deep\n", scribble(64));
    try { throw; } catch (int value) { std::printf("rethrown %d\n", value); }
  }
}
