// Threads, signals, memory and pipes, printing only what every Linux must agree on.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#define SHOW(x) printf("%s = %ld\n", #x, (long)(x))
#define MAP(size, prot) mmap(0, size, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
enum { RW = PROT_READ | PROT_WRITE };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long locked, atomic;
static volatile int rung, zero, ends[2];
static sigjmp_buf back;
static long *guarded;
static long own_pages[2][4096 / sizeof(long)] __attribute__((aligned(4096)));

static void *count(void *seed) {
  unsigned long x = (unsigned long)seed;
  double d = 1;
  for (int i = 0; i < 300; i++) {
    x = x * 6364136223846793005 + (x % 7 < 3 ? 1 : x >> 9), d += (x & 255) / 3.0;
    __atomic_fetch_add(&atomic, 1, __ATOMIC_SEQ_CST);
    pthread_mutex_lock(&lock), locked += x + (long)d, pthread_mutex_unlock(&lock);
  }
  return 0;
}
static void *block(void *unused) { return (void *)read(ends[0], &unused, 1); }
static void ring(int number) { rung = write(ends[1], "r", 1); }
static void escape(int number) { siglongjmp(back, number); }
static void repair(int number, siginfo_t *info, void *context) {
  rung = info->si_addr == guarded && info->si_code == SEGV_ACCERR;
  mprotect(guarded, 4096, RW);
}
static int recurse(volatile char *p) { volatile char a[512] = {*p}; return recurse(a) + a[1]; }
static void alarm_soon(int flags) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ring, .sa_flags = flags}, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, 0);
}
// Through so many stops that the machine takes the engine's checks off the page.
static void keep_storing(volatile void *page) {
  for (int i = 0; i < 20000; i++) *(volatile int *)page = getppid() < 0;
}

static void memory(void) {
  char *p = MAP(1 << 20, RW);
  p[5] = 7, p = mremap(p, 1 << 20, 1 << 27, MREMAP_MAYMOVE);
  SHOW(p[5]);
  madvise(p, 4096, MADV_DONTNEED);
  SHOW(p[5]);
  SHOW(MAP(1L << 36, PROT_NONE) != MAP_FAILED && MAP(1L << 60, RW) == MAP_FAILED);
  for (int i = 0; i < 3000; i++) *(char *)MAP(4096, RW) = 1;
  SHOW(write(1, (void *)8, 5) < 0 && errno == EFAULT);
  unsigned *code = (unsigned *)own_pages[0];
  keep_storing(code), mprotect(code, 4096, RW | PROT_EXEC);
  for (int n = 1; n < 3; n++) {
    keep_storing(code + 500);
#ifdef __aarch64__
    code[0] = 0x52800000 | n << 5, code[1] = 0xd65f03c0;
#elif defined(__arm__)
    code[0] = 0xe3a00000 | n, code[1] = 0xe12fff1e;
#else
    code[0] = 0xb8 | n << 8, code[1] = 0xc300;
#endif
    __builtin___clear_cache((char *)code, (char *)(code + 2));
    SHOW(((int (*)(void))code)());
  }
}

#ifdef __x86_64__
static __thread long own_bits = 0x7007;
static void population_count(void) {
  static long bits[] = {0, -1, 0x100f0f00f};
  for (long i = 0; i < 3; i++) {
    long word = -1, half = -1, whole;
    char empty, carry;
    __asm__("popcntw %w1, %w0" : "+S"(word) : "c"(bits[i]) : "cc");
    __asm__("popcntl (%1,%2,8), %k0" : "+b"(half) : "D"(bits), "d"(i), "m"(bits) : "cc");
    __asm__("stc; mov %3, %%r9; popcnt %%r9, %%r11; mov %%r11, %0"
            : "=r"(whole), "=@ccz"(empty), "=@ccc"(carry) : "r"(bits[i]) : "r9", "r11");
    SHOW(word), SHOW(half), SHOW(whole), SHOW(empty), SHOW(carry);
  }
  long global, local;
  __asm__("popcnt %2, %0; popcnt %3, %1" : "=&r"(global), "=r"(local) : "m"(bits[2]), "m"(own_bits));
  SHOW(global), SHOW(local);
}
#else
static void population_count(void) {}
#endif

#define ERROR(call) SHOW((call) < 0 ? errno : 0)
static void files(void) {
  struct stat status;
  ERROR(stat(".", &status)), ERROR(stat("/", &status)), ERROR(mkdir(".", 0700));
  ERROR(open("/no/such/file", O_WRONLY | O_CREAT, 0600)), ERROR(mkdir("/no/such/", 0700));
  ERROR(remove("/no/such")), ERROR(rename("/no/such", "/no/other")), ERROR(chdir("/no/such"));
  fflush(stdout);
  ERROR(write(open("/dev/stdout", O_WRONLY), "by name\n", 8));
}

int main(void) {
  char line[32];
  SHOW(strlen(fgets(line, sizeof line, stdin)));
  memory();
  files();
  population_count();
  SHOW(pipe((int *)ends));
  SHOW(poll(&(struct pollfd){ends[0], POLLIN}, 1, 5));
  alarm_soon(SA_RESTART);
  SHOW(read(ends[0], line, 9));
  alarm_soon(0);
  SHOW(read(ends[0], line, 9) < 0 && errno == EINTR && read(ends[0], line, 9));
  for (rung = 0, alarm_soon(0); !rung;) {}
  SHOW(read(ends[0], line, 9));

  pthread_t threads[70];
  for (long i = 0; i < 70; i++) pthread_create(threads + i, 0, count, (void *)i);
  for (int i = 0; i < 70; i++) pthread_join(threads[i], 0);
  SHOW(locked), SHOW(atomic);
  void *result;
  pthread_create(threads, 0, block, 0), usleep(2000), pthread_cancel(threads[0]);
  SHOW(pthread_join(threads[0], &result) == 0 && result == PTHREAD_CANCELED);
  pthread_attr_t attributes;
  SHOW(pthread_getattr_np(pthread_self(), &attributes));

  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = repair, .sa_flags = SA_SIGINFO}, 0);
  guarded = own_pages[1], *guarded = 41, mprotect(guarded, 4096, PROT_NONE);
  SHOW((locked++, *(volatile long *)guarded)), SHOW(rung), SHOW(locked);
  keep_storing(guarded), mprotect(guarded, 4096, PROT_READ), rung = 0;
  SHOW(__atomic_add_fetch(guarded, 1, __ATOMIC_SEQ_CST)), SHOW(rung);
  sigaltstack(&(stack_t){.ss_sp = MAP(1 << 16, RW), .ss_size = 1 << 16}, 0);
  int faults[] = {SIGSEGV, SIGFPE, SIGILL, SIGTRAP};
  for (int i = 0; i < 4; i++)
    sigaction(faults[i], &(struct sigaction){.sa_handler = escape, .sa_flags = SA_ONSTACK}, 0);
  for (int i = 0; i < 6; i++) {
    int number = sigsetjmp(back, 1);
    if (number) SHOW(number);
    else if (i < 3) SHOW(100 / zero);
    else if (i == 3) SHOW(recurse(line));
    else if (i == 4) ((void (*)(void))guarded)();
    else __builtin_trap();
  }
  return 5;
}
