// The entry points that ask for the current exception or the uncaught count.
#include <cxxabi.h>

#include "exception_state.h"

namespace stowaway {
namespace {

unsigned uncaught_in(const Record& record) { return record.state == RecordState::counted ? 1 : 0; }

}  // namespace

// The newest record keeps what was found above it. The next search ends there, so a query in each
// of N destructors takes N steps in all.
[[gnu::noinline]] StackSummary summarize(Registers& entry, bool counts) {
  Record* newest = nullptr;
  StackSummary older;
  search_stack<Search::find>(entry, [&](Record& record) {
    if (newest == nullptr) {
      newest = &record;
      if (record.is_caught() && !counts) return true;
    } else {
      if (older.current == nullptr && record.is_caught()) older.current = &record;
      older.uncaught += uncaught_in(record);
    }
    if (record.older_uncaught == 0) return false;
    if (older.current == nullptr && record.older_caught != 0) {
      older.current = &stowaway_records[record.older_caught - 1];
    }
    older.uncaught += record.older_uncaught - 1;
    return true;
  });
  if (newest == nullptr) return {};
  if (counts || !newest->is_caught()) {
    newest->older_caught = older.current != nullptr ? older.current->number + 1 : 0;
    signal_fence();
    newest->older_uncaught = older.uncaught + 1;
  }
  return {newest->is_caught() ? newest : older.current, older.uncaught + uncaught_in(*newest)};
}

_Unwind_Exception* stowaway_current(Registers& entry) {
  if (const Globals* block = refresh_globals(entry, Occasion::query)) {
    const Word type = address_of(block->caught_exceptions);
    if (type == 0) return nullptr;
    return &pointer_to<ExceptionHeader>(type - offsetof(ExceptionHeader, type))->unwind;
  }
  const Record* record = any_record() ? summarize(entry, false).current : nullptr;
  return record != nullptr ? record->exception : nullptr;
}

// Each write to std::cerr asks this, so it must be cheap while nothing is in flight.
extern "C" int stowaway_uncaught_exceptions(Registers& entry) {
  if (const Globals* block = refresh_globals(entry, Occasion::query)) {
    return static_cast<int>(block->uncaught_exceptions);
  }
  return any_unwinding_record() ? static_cast<int>(summarize(entry, true).uncaught) : 0;
}

extern "C" bool stowaway_uncaught_exception(Registers& entry) {
  return stowaway_uncaught_exceptions(entry) != 0;
}

}  // namespace stowaway

std::type_info* abi::__cxa_current_exception_type() noexcept {
  const stowaway::ExceptionHeader* header = stowaway::current_header();
  return header != nullptr ? header->type : nullptr;
}
