// Stores to data pages skip the engine's slow path, which notices changed code and refuses stores.
// So pages here are stored to many times, and then become code or read-only. Prints what fails.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define CHECK(condition) ((condition) || printf("line %d: %s\n", __LINE__, #condition))

enum { PAGE = 4096, PAGES = 6000, DATA = PROT_READ | PROT_WRITE };

static sigjmp_buf refused;

static void on_fault(int number) { siglongjmp(refused, 1); }

static int is_refused(volatile char *address) {
  char before = *address;
  if (sigsetjmp(refused, 1)) return *address == before;
  *address = before + 1;
  return 0;
}

// Writes a function that returns a number below 256.
static void generate(char *at, int number) {
#if defined __x86_64__
  uint8_t code[] = {0xb8, number, 0, 0, 0, 0xc3};
#elif defined __aarch64__
  uint32_t code[] = {0x52800000 | number << 5, 0xd65f03c0};
#else
  uint32_t code[] = {0xe3a00000 | number, 0xe12fff1e};
#endif
  for (size_t i = 0; i < sizeof code; i++) ((volatile char *)at)[i] = ((char *)code)[i];
  __builtin___clear_cache(at, at + sizeof code);
}

static int call(char *at) { return ((int (*)(void))at)(); }

// Misses the TLB often enough for it to grow several times, and checks what was stored before.
static void sweep(volatile char *pages, int round) {
  int wrong = 0;
  for (int i = 0; i < PAGES; i++) wrong += pages[i * PAGE + i % PAGE]++ != round;
  CHECK(wrong == 0);
}

int main(void) {
  signal(SIGSEGV, on_fault);
  char *many = mmap(0, PAGES * PAGE, DATA, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *before = mmap(0, 3 * PAGE, DATA, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *page = before + PAGE, *after = page + PAGE;
  int sweeps = 0;
  for (int round = 1; round <= 2; round++) {
    mprotect(page, PAGE, DATA);
    memset(before, round, 3 * PAGE);
    generate(page, round);
    mprotect(page, PAGE, PROT_READ | PROT_EXEC);
    CHECK(call(page) == round);
    CHECK(is_refused(page + 100));

    mprotect(page, PAGE, DATA | PROT_EXEC);
    for (int i = 0; i < 200; i++) {
      // The code is at both ends of its page, next to data.
      char *at = i % 2 ? page : after - 8;
      page[-1] = after[0] = page[100] = i;
      if (i % 99 == 0) sweep(many, sweeps++);
      generate(at, i);
      CHECK(call(at) == i);
    }

    mprotect(page, PAGE, DATA);
    memset(page, 0, PAGE);
    mprotect(page, PAGE, PROT_READ);
    sweep(many, sweeps++);
    CHECK(!is_refused(page - 1) && !is_refused(after));
    CHECK(is_refused(page) && is_refused(after - 1));
  }
}
