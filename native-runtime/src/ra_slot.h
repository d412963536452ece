// The scheme. A record takes the place of its frame's return address, and is found again by walking
// up the stack. The displaced value may be an older record, so a slot heads a chain, newest first.
//
// An "entry" is the registers that an entry point saved when it was called. Its program counter is
// a slot too: compilers tail-call __cxa_end_catch, and the catching frame's slot has then moved
// there.
#pragma once

#include "walk.h"

#ifdef RA_SLOT_REPLACEMENT  // The benchmark compares other places for the same records.
#include RA_SLOT_REPLACEMENT
#else

namespace stowaway {

[[gnu::noinline]] inline void stash(Record& record, const Slot& slot) {
  if (slot.address == nullptr) fatal("a frame has no slot; use -funwind-tables");
  record.displaced = *slot.address;
  record.return_address = real_return_address(record.displaced);
  store_relaxed(record.slot, slot.address);
  signal_fence();  // A signal handler must never find a half-filled record.
  *slot.address = slot.sign(stub_of(record));
  // Firmware has few records. Linux looks only once they pile up, since other processors own some.
  if (record.number % word_bits >= BY_PLATFORM(word_bits / 2, 1)) free_abandoned(record);
}

#ifdef __ARM_EABI__
// A hint for the calls that a landing pad makes. Any task may overwrite it, so it counts only if
// the record's stack pointer is the caller's. Otherwise they walk. Linux has none, since processors
// would contend for it.
inline Record* last_landed = stowaway_records;

STOWAWAY_INLINE Record* landed_record(const Registers& entry) {
  Record* record = load_relaxed(last_landed);
  return load_relaxed(record->landing_sp) == entry.sp() ? record : nullptr;
}

// Stashes a record in a frame that is about to be landed in.
STOWAWAY_INLINE Slot stash_in_frame(Record& record, const Registers& frame,
                                    const FrameDescription& description) {
  record.caller = frame;
  description.saves_doubles = false;
  const Slot slot = step(record.caller, description, Purpose::look);
  stash(record, slot);
  // Only another step can restore floating-point registers.
  if (!description.saves_doubles) store_relaxed(record.landing_sp, frame.sp());
  store_relaxed(last_landed, &record);
  return slot;
}
#else
inline Record* landed_record(const Registers& /*entry*/) { return nullptr; }

inline Slot stash_in_frame(Record& record, const Registers& frame,
                           const FrameDescription& description) {
  Registers caller = frame;
  const Slot slot = step(caller, description, Purpose::look);
  stash(record, slot);
  return slot;
}
#endif

// Takes a record out of its chain. The link is the slot, or a newer record's displaced word.
STOWAWAY_INLINE void unlink(Record& record, Word& link) {
  link = record.displaced;
  signal_fence();
  record.forget_slot();
}

enum class Search : bool { find, restore };

// The newest wanted record in one slot, or null.
template <Search search, class Wanted>
STOWAWAY_INLINE Record* search_slot(Word& slot, Wanted wanted) {
  Word* link = &slot;
  for (Record* record = record_in(slot); record != nullptr; record = record_in(*link)) {
    if (wanted(*record)) {
      if (search == Search::restore) unlink(*record, *link);
      return record;
    }
    link = &record->displaced;
  }
  return nullptr;
}

// The newest wanted record on the stack, or null.
template <Search search, class Wanted>
Record* search_stack(Registers& entry, Wanted wanted) {
  Walk walk(entry);
  Record* record = nullptr;
  while ((record = walk.next_record()) != nullptr && !wanted(*record)) {}
  if (search == Search::restore && record != nullptr) unlink(*record, walk.link());
  return record;
}

// The same, when the record is most likely in the caller's own frame. It may be offered twice.
template <Search search, class Wanted>
Record* search_from_landing_pad(Registers& entry, Wanted wanted) {
  const Record* hint = landed_record(entry);
  if (hint != nullptr && !is_stub(entry.pc())) {
    if (Record* record = search_slot<search>(*hint->slot, wanted)) return record;
  }
  return search_stack<search>(entry, wanted);
}

// Leaves the frame whose cleanup has just ended, and takes out its record. The exception may be
// null.
STOWAWAY_INLINE Record* restore_after_cleanup(Registers& frame,
                                              const _Unwind_Exception* exception) {
#ifdef __ARM_EABI__
  Record* hint = landed_record(frame);
  if (hint != nullptr && !hint->is_caught()) {
    frame = hint->caller;
    frame.pc() = hint->return_address;
    unlink(*hint, *hint->slot);  // The last to land heads its chain.
    return hint;
  }
#endif
  FrameDescription description;
  if (!describe(frame, description)) return nullptr;
  const Slot slot = step(frame, description, Purpose::unwind);
  if (slot.address == nullptr) return nullptr;
  return search_slot<Search::restore>(*slot.address, [exception](const Record& record) {
    return !record.is_caught() && (exception == nullptr || record.exception == exception);
  });
}

}  // namespace stowaway
#endif
