// Measures the board's clock with the DWT's cycle counter, which QEMU lacks.
// isa: cortex-m
#include <cstdio>

#define REG(address) (*reinterpret_cast<volatile unsigned*>(address))
enum : unsigned {
  DWT_CTRL = 0xe0001000, CYCCNT = 0xe0001004, CSR = 0xe000e010, RVR = 0xe000e014, CVR = 0xe000e018,
  SCR = 0xe000ed10, DEMCR = 0xe000edfc,
};
volatile unsigned ticks, last, apart;

extern "C" void SysTick_Handler() {
  unsigned now = REG(CYCCNT);
  apart = now - last;
  last = now;
  ticks = ticks + 1;
  if (ticks == 1005) REG(SCR) = 0;
}

// How much a register changes over the first load, a move and 999 rounds of two instructions.
int change(unsigned address) {
  unsigned before, after;
  asm volatile("ldr %0, [%2]; movw %1, #999; 1: subs %1, #1; bne 1b; ldr %1, [%2]"
               : "=&r"(before), "=&r"(after) : "r"(address) : "cc");
  return after - before;
}

int main() {
  REG(DEMCR) = 1 << 24;
  REG(DWT_CTRL) = 1;
  REG(RVR) = 16000000 - 1;
  REG(CSR) = 0b111;
  std::printf("a loop of 2000 instructions: %d\n", change(CYCCNT));
  std::printf("SysTick counts down by as many: %d\n", -change(CVR));
  while (ticks < 1000) asm volatile("wfi");
  std::printf("ticks are %u cycles apart\n", apart);
  REG(SCR) = 2;
  asm volatile("wfi");
  unsigned before = ticks;
  std::printf("sleep on exit: %u handlers\n", before - 1000);
  asm volatile("sev; wfe");
  unsigned between = ticks;
  asm volatile("wfe");
  std::printf("wfe after sev: %u ticks, then %u\n", between - before, ticks - before);
}
