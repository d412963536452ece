// The slot is found in a frame of 100 kB, and in one whose size is known only at run time.
#include <alloca.h>
#include <cstdio>
#include <cstring>
struct Check { const char* byte; ~Check() { std::printf("still %c\n", *byte); } };
__attribute__((noinline)) void fill_and_fail(char* bytes, int size, char value) { std::memset(bytes, value, size); throw size; }
__attribute__((noinline)) void large() {
  char bytes[100000];
  Check check{bytes + sizeof bytes - 1};
  fill_and_fail(bytes, sizeof bytes, 'L');
}
__attribute__((noinline)) void variable(int size) {
  char* bytes = static_cast<char*>(alloca(size));
  Check check{bytes};
  try { large(); } catch (int) { fill_and_fail(bytes, size, 'V'); }
}
volatile int size = 777;
int main() {
  try { variable(size); } catch (int value) { std::printf("caught %d\n", value); }
}
