// Misbehaves as its first argument says. A second gives a count or a path.
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <typeinfo>
#include <unistd.h>
#define WHEN(name) if (!std::strcmp(argv[1], name))
#define FUNCTION __attribute__((noipa))
#ifdef __arm__
#define SYS_mmap SYS_mmap2
#endif
using Word = std::uintptr_t;

volatile int sink;
FUNCTION void fail() { throw 1; }
FUNCTION void descend(long depth) { depth == 0 ? fail() : descend(depth - 1); sink = 1; }
FUNCTION void recurse() { recurse(); sink = 1; }
FUNCTION void overwrite(void* from, std::size_t size) { std::memset(from, 'A', size); }
FUNCTION void smash(bool then_throw) {
  char buffer[16];
  overwrite(buffer, 256);
  if (then_throw) fail();
  sink = 1;
}
// On ARM a frame's own return address lies below its buffers, so it takes a second frame to hit.
FUNCTION void call_smash(bool then_throw) { smash(then_throw); sink = 1; }
static void* catch_from_depth(void* depth) {
  try { descend(*static_cast<long*>(depth)); } catch (int) {}
  return nullptr;
}
static void* wait_for_ever(void*) { for (;;) pause(); }

// In a handler the return-address slot holds a record: the exception, then the displaced value.
enum Harm { CYCLE, WILD, FORGE };
FUNCTION void tamper(Harm harm) {
  static Word imitation[8];
  auto* slot = static_cast<volatile Word*>(__builtin_dwarf_cfa());
  while (*--slot != Word(__builtin_return_address(0))) {}
  try {
    fail();
  } catch (int) {
    auto* record = reinterpret_cast<Word*>(*slot);
    std::memcpy(imitation, record, sizeof imitation);
    if (harm == CYCLE) record[1] = Word(record);
    if (harm == WILD) record[0] = 0x4140;
    if (harm == FORGE) *slot = Word(imitation);
    throw;
  }
}

// Makes its frame its own caller: a frame pointer heads the saved one and the return address.
FUNCTION void* here() { return __builtin_return_address(0); }
FUNCTION void circle(int size) {
  overwrite(__builtin_alloca(size), size);
  auto* frame = static_cast<void* volatile*>(__builtin_frame_address(0));
  frame[0] = const_cast<void**>(frame);
  frame[1] = here();
  fail();
  sink = 1;
}

struct Base { virtual ~Base() {} };
struct Derived : Base {};
FUNCTION void throw_own_base() {
  // __si_class_type_info: a vtable, a name and the base.
  auto* type = reinterpret_cast<volatile Word*>(Word(&typeid(Derived)));
  mprotect(reinterpret_cast<void*>(Word(type) & -4096), 8192, PROT_READ | PROT_WRITE);
  type[2] = Word(type);
  throw Derived();
}

// Jumps out of one handler after another, and so leaves their records behind.
FUNCTION void abandon() {
  static void* target[5];
  __builtin_setjmp(target);
  [](void** to) FUNCTION { try { fail(); } catch (int) { __builtin_longjmp(to, 1); } }(target);
}

// Each call with each mixture of bad pointers and sizes. Only what would end or hang it is spared.
FUNCTION void call_wildly() {
  const long values[] = {0, 1, -1, 4096, long(~0ul >> 1), long(~(~0ul >> 1)), -4096, 0x7fffffff};
  unsigned long state = 1;
  auto any = [&] { return values[(state = state * 1103515245 + 12345) >> 16 & 7]; };
  auto call = [&](long number) {
    for (int i = 0; i < 40; i++) syscall(number, any(), any(), any(), any(), any(), any());
  };
  for (long number = 0; number < 460; number++) {
    switch (number) {
      case SYS_exit: case SYS_exit_group: case SYS_rt_sigreturn: case SYS_clone: case SYS_kill:
      case SYS_ppoll: case SYS_pselect6: case SYS_munmap: case SYS_close: case SYS_dup3:
      case SYS_brk: case SYS_mmap:
#ifdef SYS_pause
      case SYS_pause: case SYS_poll: case SYS_dup2:
#endif
#ifdef __arm__
      case SYS_sigreturn: case SYS__newselect: case SYS_ppoll_time64: case SYS_pselect6_time64:
#endif
#ifdef __x86_64__
      case SYS_select: case SYS_alarm:
#endif
        continue;
    }
    call(number);
  }
  long written = syscall(SYS_write, 1, 4096, 10);
  std::printf("%ld %s\n", written, strerrorname_np(errno));
  // These come last, since they can make a bad pointer good.
  call(SYS_brk);
  call(SYS_mmap);
}

static void report(long result) { std::printf("%s ", result < 0 ? strerrorname_np(errno) : "ok"); }

int main(int argc, char** argv) {
  long count = argc > 2 ? std::atol(argv[2]) : -1;
  WHEN("spin") { write(1, "ready\n", 6); for (;;) sink = 1; }
  WHEN("read") { write(1, "ready\n", 6); return std::getchar(); }
  WHEN("throw") { write(1, "ready\n", 6); for (;;) try { fail(); } catch (int) {} }
  WHEN("print") while (count--) write(1, "0123456789abcde\n", 16);
  static char block[1 << 20];
  WHEN("flood") for (;;) write(1, block, sizeof block);
  WHEN("recurse") recurse();
  WHEN("allocate") while (count--) overwrite(new char[1 << 20], argc > 3 ? 1 << 20 : 1);
  WHEN("reserve") return sbrk(count << 20) == reinterpret_cast<void*>(-1);
  WHEN("threads") for (pthread_t thread; count--;) {
    if (pthread_create(&thread, nullptr, wait_for_ever, nullptr)) std::abort();
  }
  WHEN("deep-stack") {
    pthread_t thread;
    pthread_attr_t large;
    pthread_attr_init(&large), pthread_attr_setstacksize(&large, 128 << 20);
    pthread_create(&thread, &large, catch_from_depth, &count), pthread_join(thread, nullptr);
  }
  WHEN("wild") call_wildly();
  WHEN("abandon") abandon();
  WHEN("files") for (int i = 2; i < argc; i++) {
    struct stat status;
    char target[64];
    report(open(argv[i], O_RDONLY));
    report(stat(argv[i], &status));
    report(readlink(argv[i], target, sizeof target));
    report(open(argv[i], O_WRONLY | O_CREAT | O_TRUNC, 0600));
    report(rename(argv[i], "moved"));
    report(unlink(argv[i]));
    std::puts("");
  }
  try {
    WHEN("deep") descend(count);
    WHEN("smash") call_smash(false);
    WHEN("smash-and-throw") call_smash(true);
    WHEN("cyclic-records") tamper(CYCLE);
    WHEN("wild-record") tamper(WILD);
    WHEN("forged-record") tamper(FORGE);
    WHEN("cyclic-frames") circle(argc * 16);
    WHEN("cyclic-type") throw_own_base();
  } catch (Base&) {
    std::puts("caught a Base");
  } catch (int) {
    std::puts("caught");
  }
}
