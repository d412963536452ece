// A destructor that runs during unwinding builds its frame just under the cleaning frame's stack
// pointer, so nothing can be kept there.
// flags: -fno-omit-frame-pointer
#include <cstdio>
struct Wiper {
  __attribute__((noinline)) ~Wiper() {
    volatile char buffer[1024];
    for (volatile char& byte : buffer) byte = 0;
  }
};
__attribute__((noinline)) void fail() { Wiper wiper; throw 5; }
int main() {
  int caught = 0;
  try { fail(); } catch (int value) { caught = value; }
  std::printf("caught %d\n", caught);
}
