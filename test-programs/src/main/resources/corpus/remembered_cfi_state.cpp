// A throwing call comes after an early epilogue, so its unwind row is the one that
// DW_CFA_restore_state brings back.
// flags: -O2 -fno-reorder-blocks-and-partition
// compiler: gcc
#include <cstdio>
volatile int limit = 5;
__attribute__((noinline)) int checked(int value) { if (value > limit) throw value; return value; }
__attribute__((noinline)) int two_exits(int value) {
  int first = checked(value);
  if (__builtin_expect(first < 3, 1)) return first + value;
  return checked(first * 2) + first + value;
}
int main() {
  for (int value = 2; value <= 4; value++) {
    try { std::printf("returned %d\n", two_exits(value)); }
    catch (int thrown) { std::printf("%d threw %d\n", value, thrown); }
  }
}
