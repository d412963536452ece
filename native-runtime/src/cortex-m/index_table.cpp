// Finds a function's entry in .ARM.exidx and .ARM.extab (EHABI, sections 6 and 7).
#include "frame.h"

namespace stowaway {

struct IndexEntry {
  Word function;
  Word content;
};

// The linker script marks the table.
extern "C" const IndexEntry __exidx_start[], __exidx_end[];

namespace {

constexpr Word EXIDX_CANTUNWIND = 1;
constexpr Word compact_model = 0x80000000;

STOWAWAY_INLINE Word prel31(const Word& place) {
  return address_of(&place) + sign_extend(place, 31);
}

STOWAWAY_INLINE bool parse(const IndexEntry& entry, FrameDescription& description) {
  const Word* data = &entry.content;
  Word first = *data;
  description.personality = 0;
  if ((first & compact_model) != 0) {
    description.instructions = address_of(data) + 1;
    description.lsda = address_of(data + 1);
    return true;
  }
  if (first == EXIDX_CANTUNWIND) return false;
  data = pointer_to(prel31(*data));
  first = *data;
  if ((first & compact_model) == 0) {
    // GCC and clang put the instructions after any personality routine, and then its LSDA.
    description.personality = prel31(*data++);
    description.instructions = address_of(data) + 1;
    data += *data >> 24;
  } else if (field(first, 24, 4) != 0) {
    description.instructions = address_of(data) + 2;
    data += field(first, 16, 8);
  } else {
    description.instructions = address_of(data) + 1;
  }
  description.lsda = address_of(data + 1);
  return true;
}

// The last entry whose function begins before an address, or else the first entry. The search works
// with distances from that address, so a probe is one load and a test of the sign of 31 bits.
STOWAWAY_INLINE const IndexEntry& search_index(Word address) {
  const Word table_bytes = address_of(__exidx_end) - address_of(__exidx_start);
  Word best = address_of(__exidx_start) - address;
  const auto probe = [&](Word bytes) {
    const Word next = best + bytes;
    if (((*pointer_to(address + next) + next) & 0x40000000) != 0) best = next;
  };
  // After the first probe the range is a power of two. The runtime alone has more than one entry.
  Word half = 0x40000000 / sizeof(IndexEntry) >> __builtin_clz(table_bytes);
  probe(table_bytes - 2 * half * sizeof(IndexEntry));
#if __ARM_ARCH_ISA_THUMB == 2
  // The loop below, in 8 instructions where GCC takes 10. It is the largest cost of a throw.
  Word next = 0;
  Word offset = 0;
  asm(R"(1: add %[next], %[best], %[half], lsl #3
            ldr %[offset], [%[address], %[next]]
            add %[offset], %[next]
            lsls %[offset], #1
            it mi
            movmi %[best], %[next]
            lsrs %[half], #1
            bne 1b)"
      : [best] "+l"(best), [half] "+l"(half), [next] "=&l"(next), [offset] "=&l"(offset)
      : [address] "l"(address)
      : "cc");
#else
  for (; half != 0; half /= 2) probe(half * sizeof(IndexEntry));
#endif
  return *pointer_to<IndexEntry>(address + best);
}

}  // namespace

// The linker ends the table with a cantunwind entry, which takes every address past the code.
[[gnu::noinline]] bool describe(const Registers& frame, FrameDescription& description) {
  const Word address = frame.call_address();
  const IndexEntry& entry = search_index(address);
  const Word start = prel31(entry.function);
  description.function_start = start;
  return address - start < 0x40000000 && parse(entry, description);
}

// Code with no entry may come before the first function in the table, or after the last. Flash
// begins at a multiple of 1 MiB, and linker scripts put the table after the code.
bool is_code(Word address) {
  constexpr Word mebibyte = 1 << 20;
  const Word last = prel31(__exidx_start[__exidx_end - __exidx_start - 1].function);
  const Word table = address_of(__exidx_start);
  const Word first = prel31(__exidx_start->function) & -mebibyte;
  return address >= first && address < (table - last < mebibyte ? table : last);
}

}  // namespace stowaway
