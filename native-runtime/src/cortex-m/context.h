// A frame as other languages' personality routines, stop functions and backtraces see it.
#pragma once

#include <unwind.h>

#include "isa.h"

// It is a copy. The runtime steps its own, whatever a personality routine has done to this one.
struct _Unwind_Context {
  using Word = stowaway::Word;

  stowaway::Registers frame;
  const stowaway::FrameDescription& description;
  Word scratch[6] = {};  // r0 to r3, r12 and lr

  _Unwind_Context(const stowaway::Registers& registers, const stowaway::FrameDescription& entry);
  _Unwind_Reason_Code call_personality(int actions, _Unwind_Exception* exception);
  Word& value(unsigned number);

  // One of the two values that a personality routine has set for the landing pad.
  Word landing_value(int index) { return scratch[index]; }
};

extern "C" _Unwind_Reason_Code __gxx_personality_v0(_Unwind_State state,
                                                    _Unwind_Exception* exception,
                                                    _Unwind_Context* context);

namespace stowaway {
constexpr _Unwind_Reason_Code no_handler_found = _URC_FAILURE;
constexpr _Unwind_Reason_Code phase1_error = _URC_FAILURE;
constexpr _Unwind_Reason_Code phase2_error = _URC_FAILURE;
constexpr bool traces_last_frame = false;
}  // namespace stowaway
