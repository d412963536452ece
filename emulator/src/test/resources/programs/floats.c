// Floating point against IEEE 754 and the C standard. It prints only the expectations that fail.
#define _GNU_SOURCE
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#define HOLDS(x) ((x) || printf("line %d: %s\n", __LINE__, #x))
#define RAISES(x, flags) \
  (feclearexcept(FE_ALL_EXCEPT), sink = (x), HOLDS(fetestexcept(FE_ALL_EXCEPT) == (flags)))

static volatile long double sink, long_zero, long_one = 1;
static volatile double zero, one = 1, tiny = DBL_MIN, huge = DBL_MAX;

static void *divide(void *unused) { return sink = one / zero, NULL; }
static void clear_flags(int number) { feclearexcept(FE_ALL_EXCEPT), sink = zero / zero; }
static ucontext_t caller, fiber;
static void fiber_body(void) {
  for (;;) feclearexcept(FE_ALL_EXCEPT), swapcontext(&fiber, &caller);
}
static void make_fiber(void (*body)(void)) {
  static char stack[1 << 16];
  getcontext(&fiber), fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, body, 0);
}

static void flags(void) {
  sink = one / zero, sink = sin(one);
  HOLDS(fetestexcept(FE_ALL_EXCEPT) == (FE_DIVBYZERO | FE_INEXACT));
  RAISES(one + one, 0), RAISES(zero / zero, FE_INVALID), RAISES(one / 3, FE_INEXACT);
  RAISES(huge * huge, FE_OVERFLOW | FE_INEXACT), RAISES(tiny * tiny, FE_UNDERFLOW | FE_INEXACT);
  RAISES(long_one / long_zero, FE_DIVBYZERO), RAISES(long_zero / long_zero, FE_INVALID);
  RAISES(logl(long_zero), FE_DIVBYZERO), RAISES(fmodl(long_one, long_zero), FE_INVALID);
  RAISES(nearbyint(one / 2), 0), RAISES(rint(one / 2), FE_INEXACT);
  fenv_t held;
  RAISES(one / zero, FE_DIVBYZERO), feholdexcept(&held), HOLDS(!fetestexcept(FE_ALL_EXCEPT));
  sink = one / 3, fesetenv(&held), HOLDS(fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);

  // Each thread, signal handler and context has flags of its own.
  pthread_t thread;
  RAISES((pthread_create(&thread, 0, divide, 0), pthread_join(thread, 0)), 0);
  signal(SIGUSR1, clear_flags), make_fiber(fiber_body);
  RAISES((sink = one / zero, raise(SIGUSR1)), FE_DIVBYZERO);
  RAISES((sink = one / zero, swapcontext(&caller, &fiber)), FE_DIVBYZERO);
  fesetround(FE_UPWARD), sink = one / 3, fesetround(FE_TONEAREST);
  HOLDS(sink == 0x1.5555555555556p-2 && fetestexcept(FE_DIVBYZERO));
}

#if LDBL_MANT_DIG >= 64
// libm computes _Float128 with integers, so that is a reference for the x87's instructions.
#define NEAR(f, ...) HOLDS(fabsf128(f##l(__VA_ARGS__) / f##f128(__VA_ARGS__) - 1) < 4 * LDBL_EPSILON)
#define SAME(f, ...) HOLDS(f##l(__VA_ARGS__) == f##f128(__VA_ARGS__))
static void long_doubles(void) {
  long double values[] = {0x1p-16440L, 1e-30L, 0.3L, 1 + 0x1p-60L, 1.7L, 3, 1000, 1e19L + 1, 1e4000L};
  for (int i = 0; i < sizeof values / sizeof *values; i++) {
    volatile long double x = values[i];
    NEAR(log, x), NEAR(log2, x), NEAR(log10, x), NEAR(log1p, x), NEAR(atan, x), NEAR(atan2, -2, -x);
    SAME(fmod, x, 10), SAME(remainder, -x, 0.7L), SAME(logb, x), SAME(scalbln, x, 9);
    if (x < 2000) NEAR(exp, x), NEAR(exp2, -x), NEAR(expm1, x), NEAR(pow, 1.1L, x);
  }
  HOLDS(powl(3 * long_one, 39) == 4052555153018976267ULL);
  HOLDS(isnan(logl(-long_one)) && expl(-INFINITY * long_one) == 0);
  HOLDS(signbit(fmodl(-4 * long_one, 2)) && atan2l(long_zero, -1) == M_PIl);
}
#else
static void long_doubles(void) {}
#endif

#ifdef __x86_64__
static unsigned status;
static void instructions(void) {
  // The operands are relative to RIP, with a REX.B that must not count.
  feclearexcept(FE_ALL_EXCEPT), sink = one / zero;
  __asm__ volatile(".byte 0x41; stmxcsr %0" : "=m"(status));
  HOLDS(status == (0x1f80 | FE_DIVBYZERO));
  double floored;
  __asm__("roundsd $9, %1, %0" : "=x"(floored) : "m"(tiny));
  HOLDS(floored == 0 && !fetestexcept(FE_INEXACT));
  long whole;
  __asm__("fisttpq %0" : "=m"(whole) : "t"(long_one * 1e30L) : "st");
  HOLDS(whole == 1UL << 63);
  __builtin_ia32_ldmxcsr(0x9f80);
  HOLDS(tiny / 2 == 0 && long_one * LDBL_MIN / 2 != 0), fesetenv(FE_DFL_ENV);

  // The guest sees its code as it wrote it, and may replace an instruction that needs a trap.
  unsigned char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, "\xd9\xe8\xd9\xf0\xc3", 5);  // fld1; f2xm1; ret
  HOLDS(((long double (*)(void))code)() == 1 && code[2] == 0xd9);
  code[3] = 0xe0;  // fchs
  HOLDS(((long double (*)(void))code)() == -1);
}

static void switch_back(void) {
  for (;;) swapcontext(&fiber, &caller);
}
static void special(const char *name) {
  if (!strcmp(name, "ordinary")) {
    make_fiber(switch_back);
    for (int i = 1; i < 500; i++) {
      sink = sin(i) + cos(i) + tan(i) + atan(i) + atan2(i, 2) + floor(i / 3.0) + (long)sink;
      swapcontext(&caller, &fiber);
    }
  } else if (!strcmp(name, "fsin")) {
    __asm__("fsin" : "=t"(sink) : "0"(long_one));
  } else {
    sink = one / zero, feenableexcept(FE_DIVBYZERO), sink = one / 3;
    puts("not yet"), fflush(stdout);
    sink = strcmp(name, "x87") ? one / zero : long_one / long_zero;
    fedisableexcept(FE_DIVBYZERO), puts("too late");
  }
}
#else
static void instructions(void) {}
// Like most ARM processors, ours cannot trap, and says so.
static void special(const char *name) { HOLDS(feenableexcept(FE_DIVBYZERO) == -1); }
#endif

int main(int count, char **arguments) {
  if (count > 1) special(arguments[1]);
  else flags(), long_doubles(), instructions();
}
