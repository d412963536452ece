// The block of __cxa_get_globals (Itanium C++ ABI, exception handling, section 2.2.2). Callers keep
// its address, so each stack that asks gets one for good, found by the stack's base. The runtime
// writes to it at each throw and catch, and never reads it.
#include "exception_state.h"

namespace stowaway {
namespace {

struct GlobalsBlock {
  std::type_info** caught_exceptions;  // A __cxa_exception, which begins with its type.
  unsigned uncaught_exceptions;
#ifdef __ARM_EABI__
  void* propagating_exceptions;
#endif
  Word base;
};

GlobalsBlock blocks[STOWAWAY_GLOBALS_BLOCKS];
std::size_t globals_block_count;

// The dynamic linker runs initialisers from a base a few words away from main's.
constexpr Word same_base = 64;

GlobalsBlock* refresh(Registers& entry, bool create) {
  Word base = entry.sp();
  for (Walk walk(entry); walk.to_caller();) base = walk.frame().sp();

  GlobalsBlock* block = nullptr;
  std::size_t count = load_relaxed(globals_block_count);
  for (std::size_t i = 0; i < count && block == nullptr; i++) {
    if (load_relaxed(blocks[i].base) - base + same_base <= 2 * same_base) block = &blocks[i];
  }
  if (block == nullptr) {
    if (!create) return nullptr;
    do {
      if (count == STOWAWAY_GLOBALS_BLOCKS) {
        fatal("stowaway: too many stacks; raise STOWAWAY_GLOBALS_BLOCKS\n");
      }
    } while (!compare_exchange(globals_block_count, count, count + 1));
    block = &blocks[count];
    store_relaxed(block->base, base);
  }
  const Record* current = stowaway_current(entry);
  block->caught_exceptions =
      current != nullptr ? &ExceptionHeader::of(current->exception).type : nullptr;
  block->uncaught_exceptions = stowaway_uncaught_exceptions(entry);
  return block;
}

}  // namespace

void (*globals_refresher)(Registers& entry);

extern "C" void* stowaway_get_globals(Registers& entry) {
  store_relaxed(globals_refresher, +[](Registers& later) { refresh(later, false); });
  return refresh(entry, true);
}

}  // namespace stowaway
