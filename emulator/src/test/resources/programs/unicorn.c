// Stands for a build of Unicorn, with only what Tlb uses.
#include <stdbool.h>
#include <stdlib.h>

typedef bool Fill(void *cpu, long address, int size, int type, int mmu, bool probe, long from);

static struct {
  char state[1000];
  Fill *fill;
  char rest[40];
} *cpu;

static unsigned version;
static long wanted;
static int wanted_type, cleared;
int flushes;

bool x86_cpu_tlb_fill_x86_64(void *c, long address, int size, int type, int mmu, bool probe, long from) {
  return c == cpu && address == wanted && size == 8 && type == wanted_type && mmu == 3 && probe && from == 77;
}

bool unicorn_fill_tlb_x86_64(void *c, long address, int size, int type, int mmu, bool probe, long from) {
  return false;
}

unsigned uc_version(unsigned *major, unsigned *minor) { return version; }
void *qemu_get_cpu_x86_64(long uc, int index) { return cpu; }
void tlb_flush_x86_64(void *c) { flushes += c == cpu; }
void tlb_set_dirty_x86_64(void *c, long address) { cleared += c == cpu && address == wanted; }

// The CPU has the fill function of 2.0 for 0 and that of 2.1 for 1. For -1 there is no CPU.
void pretend(unsigned release, int fill) {
  version = release;
  cpu = fill < 0 ? 0 : calloc(1, sizeof *cpu);
  if (cpu) cpu->fill = fill ? unicorn_fill_tlb_x86_64 : x86_cpu_tlb_fill_x86_64;
}

// Returns how often the page lost its check, or -1 if an argument or the result was lost.
int miss(long address, int type, int times) {
  wanted = address, wanted_type = type, cleared = 0;
  while (times--) {
    if (!cpu->fill(cpu, address, 8, type, 3, true, 77)) return -1;
  }
  return cleared;
}
