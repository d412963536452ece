// A frame as other languages' personality routines, stop functions and backtraces see it.
#pragma once

#include <unwind.h>

#include "isa.h"

// The layout is libgcc's. glibc opens libgcc_s.so.1 by name to cancel a thread or to resume after
// its own cleanups, so each library's accessors meet the other's contexts.
struct _Unwind_Context {
  using Word = stowaway::Word;
  static constexpr unsigned register_count = stowaway::libgcc_frame_registers + 1;
  static constexpr Word signal_frame_bit = Word{1} << 63;
  static constexpr Word extended_context_bit = Word{1} << 62;

  Word registers[register_count] = {};  // Addresses, except where by_value says otherwise.
  Word cfa;                             // The callee's, so the frame's own stack pointer.
  Word ip;
  Word lsda;
  Word text_base = 0, data_base = 0, function_start;
  Word flags;
  Word version = 0;
  Word args_size = 0;
  char by_value[register_count];

  Word personality;  // Only in our own contexts.

  STOWAWAY_HIDDEN _Unwind_Context(const stowaway::Registers& frame,
                                  const stowaway::FrameDescription& description);
  STOWAWAY_HIDDEN _Unwind_Reason_Code call_personality(int actions, _Unwind_Exception* exception);
  STOWAWAY_HIDDEN Word& value(int number);

  // One of the two values that a personality routine has set for the landing pad.
  Word landing_value(int index) {
    return value(index == 0 ? __builtin_eh_return_data_regno(0)
                            : __builtin_eh_return_data_regno(1));
  }
};

extern "C" STOWAWAY_EXPORT _Unwind_Reason_Code
__gxx_personality_v0(int version, _Unwind_Action actions, _Unwind_Exception_Class exception_class,
                     _Unwind_Exception* exception, _Unwind_Context* context);

namespace stowaway {
constexpr _Unwind_Reason_Code no_handler_found = _URC_END_OF_STACK;
constexpr _Unwind_Reason_Code phase1_error = _URC_FATAL_PHASE1_ERROR;
constexpr _Unwind_Reason_Code phase2_error = _URC_FATAL_PHASE2_ERROR;
constexpr bool traces_last_frame = true;
}  // namespace stowaway
