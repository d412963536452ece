// The handler uses arguments that were passed on the stack. They lie at the bottom of the caller's
// frame, so that frame has no room to spare for the exception.
#include <cstdio>
__attribute__((noinline)) void fail() { throw 1; }
__attribute__((noinline)) void many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k) {
  try { fail(); } catch (int) {
    std::printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i, j, k);
  }
}
// Through a volatile pointer, so that the compiler keeps the calling convention.
decltype(&many) volatile call = many;
int main() { call(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11); std::puts("done"); }
