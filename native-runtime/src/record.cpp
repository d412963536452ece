#include "record.h"

#include "bitmap.h"

namespace stowaway {

Record stowaway_records[STOWAWAY_RECORDS];

namespace {
Bitmap<STOWAWAY_RECORDS> records_in_use;
}

Record& create_record(_Unwind_Exception* exception) {
  const std::size_t index = records_in_use.take(1);
  if (index == records_in_use.none)
    fatal("stowaway: too many active exceptions; raise STOWAWAY_RECORDS\n");
  Record& record = stowaway_records[index];
  record.number = index;
  record.exception = exception;
  record.older_uncaught = 0;
  store_relaxed(record.state, RecordState::unwinding);
  return record;
}

void free_record(Record& record) { records_in_use.give_back(record.number, 1); }

bool any_record() {
  return records_in_use.any([](std::size_t) { return true; });
}

bool any_unwinding_record() {
  return records_in_use.any([](std::size_t index) {
    return load_relaxed(stowaway_records[index].state) == RecordState::unwinding;
  });
}

#ifdef __linux__
// A stack takes its records from one word of the bitmap while it can, so they are neighbours.
void free_abandoned(const Record& head) {
  const std::size_t index = head.number;
  for (std::size_t other = index - index % word_bits; other < index; other++) {
    Record& record = stowaway_records[other];
    if (load_relaxed(record.slot) != head.slot) continue;
    const Record* chain = &head;
    while (chain != nullptr && chain != &record) chain = record_in(chain->displaced);
    if (chain != nullptr) continue;
    store_relaxed<Word*>(record.slot, nullptr);
    free_record(record);
  }
}
#endif

}  // namespace stowaway
