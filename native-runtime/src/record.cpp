#include "record.h"

#include <cxxabi.h>

#include "bitmap.h"
#include "exception_header.h"

namespace stowaway {

Record stowaway_records[STOWAWAY_RECORDS];

namespace {
Bitmap<STOWAWAY_RECORDS> records_in_use;
}

Record& create_record(_Unwind_Exception* exception, RecordState state) {
  const std::size_t index = records_in_use.take(1);
  if (index == records_in_use.none) fatal("too many active exceptions; raise STOWAWAY_RECORDS");
  Record& record = stowaway_records[index];
  record.number = index;
  record.exception = exception;
  record.older_uncaught = 0;
  store_relaxed(record.state, state);
  return record;
}

void free_record(Record& record) { records_in_use.give_back(record.number, 1); }

bool any_record() {
  return records_in_use.any([](std::size_t) { return true; });
}

bool any_unwinding_record() {
  return records_in_use.any([](std::size_t index) {
    return load_relaxed(stowaway_records[index].state) != RecordState::caught;
  });
}

Word nearest_slot_above(Word address) {
  Word nearest = 0;
  for (const Record& record : stowaway_records) {
    const Word slot = address_of(load_relaxed(record.slot));
    if (slot - address < nearest - address) nearest = slot;
  }
  return nearest;
}

[[gnu::noinline]] void free_abandoned(const Record& head) {
#ifdef __linux__
  // A fiber whose stack has been copied away looks abandoned too, so this is a last resort.
  if (records_in_use.count() < STOWAWAY_RECORDS / 2) return;
#endif
  for (Record& record : stowaway_records) {
    if (load_relaxed(record.slot) != head.slot) continue;
    const Record* chain = &head;
    while (chain != nullptr && chain != &record) chain = record_in(chain->displaced);
    if (chain != nullptr) continue;
    record.forget_slot();
#if !STOWAWAY_HEAP
    // The pool would run out too. Like the handler's own objects, the exception is not destroyed.
    ExceptionHeader& header = ExceptionHeader::of(record.exception);
    if (is_primary(record.exception) && add_fetch(header.references, -1) == 0) {
      abi::__cxa_free_exception(header.object());
    }
#endif
    free_record(record);
  }
}

}  // namespace stowaway
