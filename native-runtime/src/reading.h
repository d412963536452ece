// Passes a frame that has no unwind entry by reading its code, as a debugger does. A plain scan for
// return addresses would stray onto a neighbouring stack.
#pragma once

#include "config.h"
#include "path.h"

namespace stowaway {

constexpr Word max_frame_bytes = BY_PLATFORM(1 << 30, 1 << 20);

// How far paths have come, from the least telling end to the most.
enum class End : std::uint8_t { nowhere, call, lost, goal };

// What one reading of the code says of the caller.
struct Reading : Path {
  End end;

  // From the frame's call to a return.
  inline explicit Reading(const Registers& frame);

  // From a function's start to the frame's call.
  Reading(const Registers& frame, Word start);

  // Makes the registers the caller's.
  Slot apply(Registers& frame) const;
};

// Each platform's opaque_frame.cpp chooses among the readings, and implements these.

// Whether code, or the stack, can be read at an address, given the last one that was.
inline bool is_fetchable(Word address, Word last);
inline bool is_loadable(Word address, Word last);

// Whether a word is an address that a call has left, or that the maker of a stack may have.
inline bool was_called(Word return_address);
inline bool is_faked(Word return_address);
inline bool is_return_address(Word value) { return was_called(value) || is_faked(value); }

// Ends a walk. It must not answer "none" for a stack that has a record.
inline Slot end_walk(Registers& frame, bool may_hide_record) {
  if (may_hide_record) fatal("an unreadable frame may hide an exception; use -funwind-tables");
  frame.return_to(0);
  return {&frame.pc()};
}

}  // namespace stowaway
