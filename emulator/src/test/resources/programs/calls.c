// System calls against their man pages. It prints only the expectations that fail.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#define IS(x, value) expect(__LINE__, #x, (long long)(x), value)
#define FAILS(call, error) IS((long)(call) == -1 ? errno : 0, error)
enum { MS = 1000000 };

static void expect(int line, const char *what, long long got, long long wanted) {
  if (got != wanted) printf("line %d: %s is %lld, not %lld\n", line, what, got, wanted);
}
static volatile int caught;
static void note(int number) { caught = number; }
static long long now(clockid_t clock) {
  struct timespec t;
  return clock_gettime(clock, &t) ? -1 : t.tv_sec * 1000000000LL + t.tv_nsec;
}
static long long take(int descriptor) {
  eventfd_t value;
  return eventfd_read(descriptor, &value) ? -1 : value;
}
static int watch(int epoll, int operation, int descriptor, unsigned events) {
  return epoll_ctl(epoll, operation, descriptor, &(struct epoll_event){events, {.u64 = descriptor}});
}
static struct epoll_event seen[4];
static int ready(int epoll) { return epoll_wait(epoll, seen, 4, 0); }
static void *post_later(void *counter) { return usleep(2000), eventfd_write((long)counter, 5), NULL; }
static void *take_later(void *counter) { return usleep(2000), take((long)counter), NULL; }
static pthread_t start(void *(*body)(void *), long argument) {
  pthread_t thread;
  return pthread_create(&thread, 0, body, (void *)argument), thread;
}

static void event_counters(void) {
  int sum = eventfd(3, EFD_NONBLOCK), units = eventfd(2, EFD_SEMAPHORE), small;
  eventfd_write(sum, 4);
  IS(take(sum), 7), FAILS(take(sum), EAGAIN), IS(take(units), 1), IS(take(units), 1);
  FAILS(read(sum, &small, 4), EINVAL), FAILS(write(sum, &small, 4), EINVAL);
  FAILS(eventfd_write(sum, -1), EINVAL), FAILS(eventfd(0, 2), EINVAL);
  IS(eventfd_write(sum, -3), 0), FAILS(eventfd_write(sum, 2), EAGAIN), IS(eventfd_write(sum, 1), 0);
  int blocking = eventfd(0, EFD_CLOEXEC);
  pthread_t other = start(post_later, blocking);
  IS(take(blocking), 5), pthread_join(other, 0);
  eventfd_write(blocking, -2), other = start(take_later, blocking);
  IS(eventfd_write(blocking, 9), 0), pthread_join(other, 0), IS(take(blocking), 9);
}

static void timer_files(void) {
  int timer = timerfd_create(CLOCK_MONOTONIC, 0), wall = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK);
  struct itimerspec old;
  long long before = now(CLOCK_MONOTONIC);
  timerfd_settime(timer, 0, &(struct itimerspec){{0, MS}, {0, 2 * MS}}, 0);
  IS(take(timer) >= 1 && now(CLOCK_MONOTONIC) - before >= 2 * MS, 1);
  usleep(5000), IS(take(timer) >= 5, 1);
  timerfd_settime(timer, 0, &(struct itimerspec){{7}, {100}}, &old), IS(old.it_interval.tv_nsec, MS);
  timerfd_gettime(timer, &old), IS(old.it_interval.tv_sec, 7), IS(old.it_value.tv_sec / 10, 9);
  FAILS(take(wall), EAGAIN), FAILS(eventfd_write(wall, 1), EINVAL);
  timerfd_settime(wall, TFD_TIMER_ABSTIME, &(struct itimerspec){{0}, {time(0) + 100}}, 0);
  timerfd_gettime(wall, &old), IS(old.it_value.tv_sec > 90 && old.it_value.tv_sec <= 100, 1);
  timerfd_settime(wall, TFD_TIMER_ABSTIME, &(struct itimerspec){{0}, {0, 1}}, 0);
  IS(poll(&(struct pollfd){wall, POLLIN}, 1, -1), 1), IS(take(wall), 1), FAILS(take(wall), EAGAIN);
  FAILS(timerfd_create(CLOCK_PROCESS_CPUTIME_ID, 0), EINVAL), FAILS(timerfd_create(0, 1), EINVAL);
  FAILS(timerfd_settime(timer, 4, &old, 0), EINVAL), FAILS(timerfd_gettime(1, &old), EINVAL);
}

static void epolls(void) {
  int epoll = epoll_create1(EPOLL_CLOEXEC), counter = eventfd(1, 0), ends[2];
  pipe(ends);
  watch(epoll, EPOLL_CTL_ADD, counter, EPOLLIN), watch(epoll, EPOLL_CTL_ADD, ends[0], EPOLLIN);
  IS(ready(epoll), 1), IS(ready(epoll), 1), IS(seen[0].events, EPOLLIN), IS(seen[0].data.u64, counter);
  write(ends[1], "a", 1), IS(ready(epoll), 2), IS(seen[0].data.u64 + seen[1].data.u64, counter + ends[0]);
  epoll_wait(epoll, seen, 1, 0), epoll_wait(epoll, seen + 1, 1, 0);
  IS(seen[0].data.u64 != seen[1].data.u64, 1);
  watch(epoll, EPOLL_CTL_MOD, counter, EPOLLIN | EPOLLET);
  watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN | EPOLLONESHOT);
  IS(ready(epoll), 2), IS(ready(epoll), 0);
  eventfd_write(counter, 1), write(ends[1], "b", 1), IS(ready(epoll), 1);
  watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN | EPOLLET), IS(ready(epoll), 1), IS(ready(epoll), 0);
  close(ends[1]), IS(ready(epoll), 1), IS(seen[0].events, EPOLLIN | EPOLLHUP);
  watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN);
  int copy = dup(ends[0]);
  close(ends[0]), IS(ready(epoll), 1), close(copy), IS(ready(epoll), 0);

  pthread_t other = start(post_later, counter);
  IS(epoll_wait(epoll, seen, 4, -1), 1), pthread_join(other, 0), IS(epoll_wait(epoll, seen, 4, 1), 0);
  int timer = timerfd_create(CLOCK_BOOTTIME, 0), outer = epoll_create(1);
  timerfd_settime(timer, 0, &(struct itimerspec){{0}, {0, MS}}, 0);
  watch(epoll, EPOLL_CTL_ADD, timer, EPOLLIN | EPOLLET), watch(outer, EPOLL_CTL_ADD, epoll, EPOLLIN);
  IS(epoll_pwait2(outer, seen, 4, &(struct timespec){100}, 0), 1), IS(ready(epoll), 1);
  sigset_t mask;
  sigemptyset(&mask), sigaddset(&mask, SIGUSR1), sigprocmask(SIG_BLOCK, &mask, &mask);
  signal(SIGUSR1, note), raise(SIGUSR1);
  FAILS(epoll_pwait(epoll, seen, 4, -1, &mask), EINTR), IS(caught, SIGUSR1);

  FAILS(watch(epoll, EPOLL_CTL_ADD, outer, EPOLLIN), ELOOP);
  FAILS(watch(epoll, EPOLL_CTL_ADD, epoll, EPOLLIN), EINVAL);
  FAILS(watch(epoll, EPOLL_CTL_ADD, timer, EPOLLIN), EEXIST);
  FAILS(watch(epoll, EPOLL_CTL_ADD, open("/dev/null", O_RDONLY), EPOLLIN), EPERM);
  FAILS(watch(epoll, EPOLL_CTL_MOD, timer, EPOLLIN | EPOLLEXCLUSIVE), EINVAL);
  IS(watch(epoll, EPOLL_CTL_DEL, timer, 0), 0), FAILS(watch(epoll, EPOLL_CTL_MOD, timer, 0), ENOENT);
  FAILS(epoll_wait(epoll, seen, 0, 0), EINVAL), FAILS(ready(timer), EINVAL);
  FAILS(epoll_create1(1), EINVAL), FAILS(epoll_create(0), EINVAL);
}

static void *work(void *unused) {
  while (now(CLOCK_THREAD_CPUTIME_ID) < 20 * MS) {}
  return 0;
}
static void *work_until_caught(void *unused) {
  while (!caught) getppid();
  return 0;
}
// This comes first, while there is one thread and no timer.
static void clocks(void) {
  long long before = now(CLOCK_MONOTONIC);
  for (volatile int i = 0; i < 500000; i++) {}
  IS(now(CLOCK_MONOTONIC) - before > MS / 20, 1);
  long long own = now(CLOCK_THREAD_CPUTIME_ID), all = now(CLOCK_PROCESS_CPUTIME_ID);
  pthread_join(start(work, 0), 0);
  IS(now(CLOCK_THREAD_CPUTIME_ID) - own < 10 * MS, 1);
  IS(now(CLOCK_PROCESS_CPUTIME_ID) - all >= 20 * MS, 1);
  clockid_t clock;
  pthread_getcpuclockid(pthread_self(), &clock), own = now(CLOCK_THREAD_CPUTIME_ID);
  IS((now(clock) - own) / (10 * MS), 0);
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage), IS(usage.ru_utime.tv_usec / 10000, 0);
  FAILS(getrusage(7, &usage), EINVAL), FAILS(now(10), EINVAL), FAILS(clock_getres(99, 0), EINVAL);
  IS(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &(struct timespec){0, 1}, 0), ENOTSUP);

  caught = 0, signal(SIGVTALRM, note), signal(SIGPROF, note);
  setitimer(ITIMER_PROF, &(struct itimerval){{0}, {0, 30000}}, 0);
  IS(usleep(60000), 0), IS(caught, 0);
  pthread_t other = start(work_until_caught, 0);
  all = now(CLOCK_PROCESS_CPUTIME_ID);
  if (!clock_nanosleep(CLOCK_PROCESS_CPUTIME_ID, 0, &(struct timespec){0, MS}, 0))
    IS(now(CLOCK_PROCESS_CPUTIME_ID) - all >= MS, 1);
  pthread_join(other, 0), IS(caught, SIGPROF);
}

enum { PAGE = 4096, RW = PROT_READ | PROT_WRITE, GUARD_INSTALL = 102, GUARD_REMOVE };
static char *map(size_t size, int flags) { return mmap(0, size, RW, MAP_ANONYMOUS | flags, -1, 0); }
static sigjmp_buf back;
static mcontext_t at_fault;
static void leave(int number, siginfo_t *info, void *context) {
  at_fault = ((ucontext_t *)context)->uc_mcontext, siglongjmp(back, 1);
}
static int faults(volatile char *address, int stores) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = leave, .sa_flags = SA_SIGINFO}, 0);
  if (sigsetjmp(back, 1)) return 1;
  return stores ? *address = 1 : *address, 0;
}

static void mappings(void) {
  char *from = map(3 * PAGE, MAP_PRIVATE), *to = map(3 * PAGE, MAP_PRIVATE);
  from[0] = 5, to[PAGE] = to[2 * PAGE] = 6, mprotect(from, PAGE, PROT_NONE);
  FAILS(mremap(from, 2 * PAGE, 9 * PAGE, MREMAP_MAYMOVE), EFAULT);
  FAILS(mremap(from, PAGE, PAGE, MREMAP_FIXED, to), EINVAL), FAILS(mremap(from, PAGE, 2 * PAGE, 0), ENOMEM);
  FAILS(mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, from), EINVAL);
  IS(mremap(from, PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to, 1), IS(faults(to, 0), 1);
  mprotect(to, 2 * PAGE, RW), IS(to[0], 5), IS(to[PAGE], 0), IS(to[2 * PAGE], 6);
  FAILS(msync(from, PAGE, MS_SYNC), ENOMEM), FAILS(msync(to, PAGE, MS_SYNC | MS_ASYNC), EINVAL);
  FAILS(mprotect(to, PAGE, 0x40), EINVAL), FAILS(mprotect(to, PAGE, RW | PROT_GROWSDOWN), EINVAL);
  FAILS(map(PAGE, 0), EINVAL), FAILS(map(PAGE, MAP_SHARED_VALIDATE), EINVAL);
  unsigned char resident[2];
  char *fresh = map(2 * PAGE, MAP_PRIVATE);
  fresh[PAGE] = 1, mincore(fresh, 2 * PAGE, resident), IS(resident[0], 0), IS(resident[1], 1);
  IS(mlock(to + 1, 9), 0), FAILS(mlock2(to, 1, 2), EINVAL), FAILS(mlockall(MCL_ONFAULT), EINVAL);

  char *zeros = mmap(0, PAGE, RW, MAP_PRIVATE, open("/dev/zero", O_RDWR), 0);
  IS(zeros[9]++, 0), madvise(zeros, PAGE, MADV_DONTNEED), IS(zeros[9], 0);
  char *shared = map(PAGE, MAP_SHARED);
  shared[0] = 7, madvise(shared, PAGE, MADV_DONTNEED), IS(shared[0], 7);
  FAILS(madvise(shared, PAGE, MADV_FREE), EINVAL), madvise(shared, PAGE, MADV_REMOVE), IS(shared[0], 0);
  FAILS(madvise(to, PAGE, MADV_REMOVE), EINVAL), FAILS(madvise(to, PAGE, 999), EINVAL);
  // Guards came with Linux 6.13, so a host may refuse them.
  if (madvise(to, PAGE, GUARD_INSTALL) == 0) {
    IS(faults(to, 0), 1), mprotect(to, 2 * PAGE, PROT_READ), IS(faults(to, 0), 1);
    madvise(to, PAGE, GUARD_REMOVE), IS(to[0], 0), IS(faults(to, 1), 1);
  }

  // This is more than the test's limit of memory.
  size_t size = 1100 << 20;
  char *large = map(size, MAP_PRIVATE | MAP_NORESERVE);
  large[size / 2] = 3, IS(getrandom(large + size - 4, 4, 0), 4), IS(large[0], 0);
  munmap(large + size - PAGE, PAGE), IS(faults(large + size - 1, 1), 1);
  if (sizeof large == 8) large = mremap(large, size - PAGE, 2 * size, MREMAP_MAYMOVE);
  IS(large[size / 2], 3);
#ifdef __x86_64__
  IS((uintptr_t)map(PAGE, MAP_PRIVATE | MAP_32BIT) >> 31, 0);
  mprotect(zeros, PAGE, PROT_NONE);
  for (int stores = 0; stores < 2; stores++)
    faults(zeros, stores), IS(at_fault.gregs[REG_TRAPNO], 14), IS(at_fault.gregs[REG_ERR] & 2, 2 * stores);
#endif
}

static int descend(int depth) {
  volatile char frame[PAGE];
  frame[0] = 1;
  return depth ? descend(depth - 1) + frame[0] : 0;
}
static void limits(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit), limit.rlim_cur = 16 << 20;
  IS(setrlimit(RLIMIT_STACK, &limit), 0), IS(descend(3000), 3000);
  FAILS(setrlimit(RLIMIT_NOFILE, &((struct rlimit){9, 8})), EINVAL), FAILS(getrlimit(99, &limit), EINVAL);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}), FAILS(dup(1), EMFILE);
}

static void threads(void) {
  char name[16];
  int counter = eventfd(0, 0);
  pthread_t other = start(take_later, counter);
  IS(pthread_getname_np(other, name, sizeof name), 0), IS(strcmp(name, "calls"), 0);
  IS(pthread_setname_np(other, "worker"), 0), pthread_getname_np(other, name, sizeof name);
  IS(strcmp(name, "worker"), 0);
  struct sched_param priority = {0};
  IS(sched_setscheduler(0, SCHED_BATCH, &priority), 0), IS(sched_getscheduler(0), SCHED_BATCH);
  FAILS(sched_setscheduler(0, SCHED_FIFO, &priority), EINVAL), FAILS(sched_get_priority_max(9), EINVAL);
  IS(setpriority(PRIO_PROCESS, 0, 19), 0), IS(getpriority(PRIO_PROCESS, 0), 19);
  cpu_set_t set = {0};
  FAILS(sched_setaffinity(0, sizeof set, &set), EINVAL), CPU_SET(sched_getcpu(), &set);
  sched_setaffinity(0, sizeof set, &set), sched_getaffinity(0, sizeof set, &set), IS(CPU_COUNT(&set), 1);
  eventfd_write(counter, 1), pthread_join(other, 0);

  int first = 0, second = 4;
  syscall(SYS_futex, &first, FUTEX_WAKE_OP, 1, 1, &second, FUTEX_OP(FUTEX_OP_ADD, 3, FUTEX_OP_CMP_GT, 0));
  IS(second, 7), FAILS(syscall(SYS_futex, &first, FUTEX_WAKE_BITSET, 1, 0, 0, 0), EINVAL);
  FAILS(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0), EPERM);
  FAILS(getrandom(name, 1, 8), EINVAL), FAILS(syscall(SYS_rt_sigpending, name, 9), EINVAL);
}

static void odds_and_ends(void) {
  int ends[2], file = open("/proc/self/maps", O_RDONLY);
  uid_t real, effective, saved;
  pipe(ends), getresuid(&real, &effective, &saved), IS(saved, geteuid()), IS(getgroups(0, 0) < 0, 0);
  IS(munmap(0, PAGE), 0), FAILS(munmap(0, -1), EINVAL), IS(syscall(SYS_rt_sigpending, &real, 4), 0);
  FAILS(fallocate(ends[1], 0, 0, 1), ESPIPE), IS(posix_fadvise(file, 0, -1, 0), EINVAL);
  FAILS(fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK, .l_whence = 9}), EINVAL);
#ifdef SYS_select
  struct timeval timeout = {0, 2000};
  long long before = now(CLOCK_MONOTONIC);
  IS(syscall(SYS_select, 0, 0, 0, 0, &timeout), 0), IS(now(CLOCK_MONOTONIC) - before >= 2 * MS, 1);
  IS(timeout.tv_usec, 0);
#endif
}

int main(void) {
  clocks();
  mappings();
  threads();
  event_counters();
  timer_files();
  epolls();
  odds_and_ends();
  limits();
#ifdef __x86_64__
  IS(!__builtin_cpu_supports("x86-64-v2"), 0);
#endif
}
