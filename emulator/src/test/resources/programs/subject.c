// Does the one thing that its argument names, for tests of the machine's own behaviour.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#define WHEN(name) if (!strcmp(argv[1], name))
#define FUNCTION __attribute__((noipa))

FUNCTION int answer(int x) { return x + 1; }
FUNCTION int crash(volatile int *p) { while (*p++ != 9) {} return 0; }
FUNCTION void scribble(int *p) { *p = 1; }
FUNCTION long address(void) { return 0; }
FUNCTION void *letters(void *c) { for (int i = 0; i < 8; i++) write(1, c, 1); return 0; }
static void *join(void *thread) { pthread_join(*(pthread_t *)thread, 0); return 0; }
static void *die_holding(void *mutex) { pthread_mutex_lock(mutex); usleep(2000); return 0; }

// Leaves more holes than the engine has regions, and then stores into one that was just in use.
static int scatter(void) {
  enum { COUNT = 2000, PAGE = 4096 };
  char *pages = mmap(0, COUNT * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < COUNT; i++) pages[i * PAGE] = i;
  for (int i = 0; i < COUNT; i += 2) munmap(pages + i * PAGE, PAGE);
  for (int i = 1; i < COUNT; i += 2) if (pages[i * PAGE]++ != (char)i) return 1;
  int *last = (int *)(pages + 501 * PAGE);
  scribble(last), munmap(last, PAGE), write(1, "kept", 4), scribble(last);
  return 2;
}

int main(int argc, char **argv) {
  pthread_t self = pthread_self(), other;
  WHEN("answer") return answer(answer(1));
  // The crash comes on a later call, when the engine has chained its blocks.
  WHEN("crash") for (int i = 0, nine = 9;; i++) crash(i < 5 ? &nine : 0);
  WHEN("scribble") for (int i = 0;; i++) scribble(i < 5 ? &argc : (int *)"constant");
  // The test supplies two addresses. It maps the second while the first is stored to.
  WHEN("stores") {
    int *handled = (int *)address();
    // Only a page that is already in the TLB is at risk.
    for (int i = 0; i < 4; i++) scribble(handled);
    int *late = (int *)address();
    return scribble(late), *late + 6;
  }
  WHEN("scatter") return scatter();
  WHEN("spin") for (;;) {}
  WHEN("hog") for (;;) *(volatile char *)malloc(1 << 26) = 1;
  WHEN("race") pthread_create(&other, 0, letters, "a"), letters("b"), join(&other);
  WHEN("deadlock") pthread_create(&other, 0, join, &self), pause();
  WHEN("robust") {
    pthread_mutexattr_t robust;
    pthread_mutex_t mutex;
    pthread_mutexattr_init(&robust), pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &robust), pthread_create(&other, 0, die_holding, &mutex);
    return usleep(1000), pthread_mutex_lock(&mutex);
  }
  WHEN("open") return open(argv[2], O_RDONLY) >= 0;
  WHEN("plugin") for (int i = 0; i < 2; i++) {
    void *library = dlopen("./libplugin.so", RTLD_NOW);
    printf("%d", ((int (*)(int))dlsym(library, "answer"))(1));
    dlclose(library);
  }
#ifdef __x86_64__
  WHEN("newer") __asm__ volatile("vaddsd %xmm2, %xmm1, %xmm0");
  WHEN("counter") printf("%llu %llu", __builtin_ia32_rdtsc(), __builtin_ia32_rdtsc());
#elif defined(__arm__)
  WHEN("newer") __asm__ volatile(".inst.w 0xfac0f080"); // crc32b, of ARMv8
  WHEN("counter") printf("%ld", (long)clock());
#else
  WHEN("newer") __asm__ volatile(".inst 0x04bf5020"); // rdvl, of SVE
  WHEN("counter") { long t; __asm__ volatile("mrs %0, cntvct_el0" : "=r"(t)); printf("%ld", t); }
#endif
  return 0;
}
