// What a C++ library keeps for each thread, worked out from the records of the caller's stack.
#pragma once

#include "exception_header.h"
#include "ra_slot.h"

namespace stowaway {

// The newest caught record, which has the current exception; or null.
extern "C" Record* stowaway_current(Registers& entry);
extern "C" int stowaway_uncaught_exceptions(Registers& entry);

// The first of them as an entry point, for callers that are not one.
extern "C" Record* stowaway_current_record() noexcept;

// The header of the current exception, or null if there is none or it is foreign.
inline ExceptionHeader* current_header() {
  const Record* record = stowaway_current_record();
  return record != nullptr ? cxx_header(record->exception) : nullptr;
}

// Brings the stack's block of __cxa_get_globals up to date. A program that never asks for a block
// links none of that code.
STOWAWAY_HIDDEN extern void (*globals_refresher)(Registers& entry);
STOWAWAY_INLINE void refresh_globals(Registers& entry) {
  if (const auto refresher = load_relaxed(globals_refresher)) refresher(entry);
}

// Runs the terminate handler that was installed when the exception was thrown.
[[noreturn]] void terminate_as_at_throw(_Unwind_Exception* exception) noexcept;

}  // namespace stowaway
