// The entry points with which a handler begins and ends.
#include "exception_state.h"

namespace stowaway {
namespace {

[[gnu::noinline]] Record* newest_of(Registers& entry, const _Unwind_Exception* exception) {
  return search_from_landing_pad<Search::find>(
      entry, [exception](const Record& record) { return record.exception == exception; });
}

// Another language's personality routine has brought the exception to a C++ handler.
[[gnu::noinline]] Record& stash_in_caller(Registers& entry, _Unwind_Exception* exception) {
  Record& record = create_record(exception, RecordState::unwinding);
  record.caught_as = cxx_header(exception) != nullptr ? last_adjusted(exception) : nullptr;
  Walk walk(entry);
  walk.to_caller();
  stash(record, walk.place());
  return record;
}

}  // namespace

extern "C" {

void* stowaway_get_exception_ptr(Registers& entry, _Unwind_Exception* exception) {
  const Record* record = newest_of(entry, exception);
  return record != nullptr ? record->caught_as : last_adjusted(exception);
}

// The record may be caught already: libstdc++'s array helpers take an exception off the library's
// list by hand, and then begin its handler again.
void* stowaway_begin_catch(Registers& entry, _Unwind_Exception* exception) {
  Record* found = newest_of(entry, exception);
  Record& record = found != nullptr ? *found : stash_in_caller(entry, exception);
  const Occasion occasion = record.is_caught() ? Occasion::caught_again : Occasion::change;
  store_relaxed(record.state, RecordState::caught);
  refresh_globals(entry, occasion);
  return record.caught_as;
}

// A handler that is left by a throw ends while that newer exception is stashed in the same frame.
void stowaway_end_catch(Registers& entry) {
  Record* newer = nullptr;
  Record* record = search_from_landing_pad<Search::restore>(entry, [&newer](Record& each) {
    if (!each.is_caught()) newer = &each;
    return each.is_caught();
  });
  if (record == nullptr) return;
  // Only now, or a signal handler's query could note the ended record there again.
  if (newer != nullptr) newer->older_uncaught = 0;
  _Unwind_Exception* exception = record->exception;
  free_record(*record);
  refresh_globals(entry);
  // A foreign exception has no count of references, so its last record deletes it.
  if (is_primary(exception) || newest_of(entry, exception) == nullptr) release(exception);
}

}  // extern "C"
}  // namespace stowaway
