// The block of __cxa_get_globals (Itanium C++ ABI, exception handling, section 2.2.2). Callers keep
// its address, so each stack that asks gets one for good, found by the stack's base. The runtime
// fills it in at each throw and catch, and knows of a write by finding something else there.
#include "exception_state.h"

namespace stowaway {
namespace {

bool operator==(const Globals& a, const Globals& b) {
  return a.caught_exceptions == b.caught_exceptions &&
         a.uncaught_exceptions == b.uncaught_exceptions;
}

Globals::Header header_of(const Record* record) {
  return record != nullptr ? &ExceptionHeader::of(record->exception).type : nullptr;
}

struct GlobalsBlock {
  Globals visible;
#ifdef __ARM_EABI__
  void* propagating_exceptions;
#endif
  Word base;

  // As of the last refresh: what it left in the block, and what the records alone said.
  Globals published, own;
  const Record* handler;

  // A written exception is current in place of the handler that was newest at the write.
  Globals::Header written;
  const Record* hidden;
  bool has_written;

  bool of_thread;  // Whether the base is the C library's. Otherwise it is a fiber's or a task's.
  bool busy;       // Keeps others from taking the runtime's own stores for a write.

  [[nodiscard]] bool is_written() const { return !(visible == published) && !(visible == own); }
  [[nodiscard]] bool holds_state_of(const GlobalsBlock& other) const {
    return is_written() && visible == other.published && !(visible == Globals{});
  }
};

GlobalsBlock blocks[STOWAWAY_GLOBALS_BLOCKS];
std::size_t blocks_taken;
bool seen_swapping;

template <class Test>
GlobalsBlock* find_block(Test test) {
  for (std::size_t i = 0, count = load_relaxed(blocks_taken); i < count; i++) {
    if (test(blocks[i])) return &blocks[i];
  }
  return nullptr;
}

GlobalsBlock* block_of_stack(Registers& entry, bool create) {
  // The dynamic linker runs initialisers from a base a few words away from main's.
  constexpr Word same_base = 64;
  Walk walk(entry);
  while (walk.to_caller()) {}
  const Word base = walk.frame().sp();
  GlobalsBlock* block = find_block([base](const GlobalsBlock& each) {
    return load_relaxed(each.base) - base + same_base <= 2 * same_base;
  });
  if (block == nullptr) {
    if (!create) return nullptr;
    std::size_t count = load_relaxed(blocks_taken);
    do {
      if (count == STOWAWAY_GLOBALS_BLOCKS) fatal("too many stacks; raise STOWAWAY_GLOBALS_BLOCKS");
    } while (!compare_exchange(blocks_taken, count, count + 1));
    block = &blocks[count];
    store_relaxed(block->base, base);
  }
  store_relaxed(block->of_thread, walk.place().address == nullptr);
  return block;
}

// A fiber library may load the next fiber's state into the block of the stack that it is leaving.
// Obeying that would give a fiber another's exception, and it can look like any other write.
bool may_be_swapped(const GlobalsBlock& block) {
  const GlobalsBlock* partner = find_block([&block](const GlobalsBlock& other) {
    if (&other == &block) return false;
    // Some fibers' bases look like a thread's.
    if (block.holds_state_of(other) || (other.holds_state_of(block) && !load_relaxed(other.busy))) {
      store_relaxed(seen_swapping, true);
    }
    return !block.of_thread || !other.of_thread;
  });
  return partner != nullptr || load_relaxed(seen_swapping);
}

void refresh(GlobalsBlock& block, Registers& entry) {
  Globals wanted = may_be_swapped(block) && block.is_written() ? block.published : block.visible;
  if (wanted.caught_exceptions != block.published.caught_exceptions) {
    block.has_written = wanted.caught_exceptions != block.own.caught_exceptions;
    block.written = wanted.caught_exceptions;
    block.hidden = block.handler;
  }

  const StackSummary now = summarize(entry, true);
  Record* older = nullptr;
  bool hidden_is_active = block.hidden == nullptr;
  search_stack<Search::find>(entry, [&](Record& record) {
    if (older == nullptr && record.is_caught() && &record != now.current) older = &record;
    hidden_is_active |= &record == block.hidden && record.is_caught();
    return older != nullptr && hidden_is_active;
  });
  block.has_written &= hidden_is_active;
  const auto shown_for = [&block](const Record* record) {
    return block.has_written && record == block.hidden ? block.written : header_of(record);
  };
  // libstdc++'s array helpers take the current exception off the list by this link.
  if (now.current != nullptr && is_primary(now.current->exception) &&
      shown_for(older) != header_of(now.current)) {
    ExceptionHeader::of(now.current->exception).next_exception = shown_for(older);
  }

  // A written count stays as a difference.
  wanted.uncaught_exceptions += now.uncaught - block.own.uncaught_exceptions;
  wanted.caught_exceptions = shown_for(now.current);
  block.handler = now.current;
  block.own = {header_of(now.current), now.uncaught};
  block.visible = block.published = wanted;
}

Globals* refresh_for(Registers& entry, Occasion occasion) {
  const auto differs = [](const GlobalsBlock& each) { return !(each.visible == each.own); };
  if (occasion == Occasion::query && find_block(differs) == nullptr) return nullptr;
  GlobalsBlock* block = block_of_stack(entry, occasion == Occasion::get_globals);
  if (block == nullptr) return nullptr;
  if (block->busy) return occasion == Occasion::query ? nullptr : &block->visible;
  store_relaxed(block->busy, true);
  signal_fence();
  if (occasion == Occasion::caught_again) block->visible = block->own;
  refresh(*block, entry);
  signal_fence();
  store_relaxed(block->busy, false);
  return &block->visible;
}

}  // namespace

Globals* (*globals_refresher)(Registers& entry, Occasion occasion);

extern "C" Globals* stowaway_get_globals(Registers& entry) {
  store_relaxed(globals_refresher, &refresh_for);
  return refresh_for(entry, Occasion::get_globals);
}

}  // namespace stowaway
