// What a C++ library keeps for each thread, worked out from the records of the caller's stack.
#pragma once

#include "exception_header.h"
#include "ra_slot.h"

namespace stowaway {

struct StackSummary {
  Record* current = nullptr;  // The newest caught record.
  unsigned uncaught = 0;
};

// Without counts, the walk may end at the current record.
StackSummary summarize(Registers& entry, bool counts);

// The current exception, or null. The second is an entry point, for callers that are not one.
extern "C" _Unwind_Exception* stowaway_current(Registers& entry);
extern "C" _Unwind_Exception* stowaway_current_exception() noexcept;

// The header of the current exception, or null if there is none or it is foreign.
inline ExceptionHeader* current_header() {
  _Unwind_Exception* exception = stowaway_current_exception();
  return exception != nullptr ? cxx_header(exception) : nullptr;
}

// The ABI's __cxa_eh_globals.
struct Globals {
  using Header = std::type_info**;  // A __cxa_exception, which begins with its type.
  Header caught_exceptions;
  unsigned uncaught_exceptions;
};

enum class Occasion : std::uint8_t { change, caught_again, query, get_globals };

// Brings the stack's block of __cxa_get_globals up to date. Returns it, or null if the records say
// all. A program that never asks for a block links none of that code.
STOWAWAY_HIDDEN extern Globals* (*globals_refresher)(Registers& entry, Occasion occasion);
STOWAWAY_INLINE Globals* refresh_globals(Registers& entry, Occasion occasion = Occasion::change) {
  const auto refresher = load_relaxed(globals_refresher);
  return refresher != nullptr ? refresher(entry, occasion) : nullptr;
}

// Runs the terminate handler that was installed when the exception was thrown.
[[noreturn]] void terminate_as_at_throw(_Unwind_Exception* exception) noexcept;

}  // namespace stowaway
