// Runs each case between two calls of mark(), for an instruction trace to count, and prints the
// stack that a throw uses, found by painting.
#include <cstdint>
#include <cstdio>

#include "frames.h"

extern "C" [[gnu::noipa]] void mark() {}

int main() {
  constexpr int words = 1024;
  constexpr std::uint32_t paint = 0xa5a5a5a5;
  cases[0].run();  // The toolchain's first throw also starts the heap.
  for (const Case& each : cases) {
    volatile std::uint32_t* sp = nullptr;
    asm volatile("mov %0, sp" : "=r"(sp));
    for (int i = 1; i <= words; i++) sp[-i] = paint;
    mark();
    const int caught = each.run();
    mark();
    if (caught != 1) return 1;
    int used = words;
    while (sp[-used] == paint) used--;
    std::printf("%d %d %d\n", each.frames, each.destructors ? 1 : 0, 4 * used);
  }
}
