// Ten integers stay live across a throw, in registers that the thrower has saved and reused.
// flags: -O2
#include <cstdio>
volatile long source = 1;
__attribute__((noinline)) long next() { long value = source; source = value + 1; return value; }
__attribute__((noinline)) void fail() {
  long a = next(), b = next(), c = next(), d = next(), e = next();
  long f = next(), g = next(), h = next(), i = next(), j = next();
  if (next()) throw a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j;
}
int main() {
  long a = next(), b = next(), c = next(), d = next(), e = next();
  long f = next(), g = next(), h = next(), i = next(), j = next();
  try { fail(); } catch (long) { std::puts("caught"); }
  std::printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i, j);
}
