// Takes the place of ra_slot.h: the same records in a list for each thread, as a C++ library would
// keep them. The difference between the two builds is the price of the slot.
#pragma once

namespace stowaway {

#ifdef __linux__
[[gnu::tls_model("initial-exec")]] inline thread_local Word newest_record;
#else
inline Word newest_record;  // As in the toolchain's runtime, all tasks share it.
#endif

inline void stash(Record& record, const Slot& /*slot*/) {
  record.displaced = newest_record;
  signal_fence();
  newest_record = address_of(&record);
}

STOWAWAY_INLINE Slot stash_in_frame(Record& record, const Registers& frame,
                                    const FrameDescription& description) {
  stash(record, {});
#ifdef __ARM_EABI__
  record.caller = frame;
  description.saves_doubles = false;
  const Slot slot = step(record.caller, description, Purpose::look);
  record.landing_sp = description.saves_doubles ? 0 : frame.sp();
  return slot;
#else
  Registers caller = frame;  // A landing needs the row's DW_CFA_GNU_args_size in any case.
  return step(caller, description, Purpose::look);
#endif
}

inline void unlink(Record& record, Word& /*link*/) { newest_record = record.displaced; }

enum class Search : bool { find, restore };

template <Search search, class Wanted>
Record* search_slot(Word& /*slot*/, Wanted wanted) {
  for (Word* link = &newest_record; *link != 0; link = &pointer_to<Record>(*link)->displaced) {
    Record* record = pointer_to<Record>(*link);
    if (wanted(*record)) {
      if (search == Search::restore) *link = record->displaced;
      return record;
    }
  }
  return nullptr;
}

template <Search search, class Wanted>
Record* search_stack(Registers& entry, Wanted wanted) {
  return search_slot<search>(entry.pc(), wanted);
}

template <Search search, class Wanted>
Record* search_from_landing_pad(Registers& entry, Wanted wanted) {
  return search_stack<search>(entry, wanted);
}

// The record in flight is the newest, since the handlers of a cleanup have ended.
STOWAWAY_INLINE Record* restore_after_cleanup(Registers& frame,
                                              const _Unwind_Exception* /*exception*/) {
  Record* record = pointer_to<Record>(newest_record);
  newest_record = record->displaced;
#ifdef __ARM_EABI__
  if (record->landing_sp != 0) {
    frame = record->caller;
    return record;
  }
#endif
  FrameDescription description;
  if (describe(frame, description)) step(frame, description, Purpose::unwind);
  return record;
}

}  // namespace stowaway
