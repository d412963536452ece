// The handler calls nothing, and only reads arguments that lie at the bottom of its caller's frame.
// flags: -O0 -fno-omit-frame-pointer
#include <cstdio>
long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  try { throw 1; } catch (int) { return a + b + c + d + e + f + g + h + i; }
}
int main() { std::printf("sum %ld\n", sum(1, 2, 3, 4, 5, 6, 7, 8, 9)); }
