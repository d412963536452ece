// The entry points of the language-neutral level (Itanium C++ ABI, exception handling,
// section 1.3).
#include "context.h"
#include "two_phase_unwind.h"

namespace stowaway {
extern "C" {

_Unwind_Reason_Code stowaway_raise_exception(Registers& entry, _Unwind_Exception* exception) {
  stop_function(exception) = 0;
  foreign_handler_sp(exception) = 0;
  if (!TwoPhaseUnwind(entry, exception, nullptr).search()) return no_handler_found;
  return TwoPhaseUnwind(entry, exception, nullptr).clean_up();
}

_Unwind_Reason_Code stowaway_forced_unwind(Registers& entry, _Unwind_Exception* exception,
                                           _Unwind_Stop_Fn stop, void* argument) {
  stop_function(exception) = address_of(stop);
  stop_argument(exception) = address_of(argument);
  return TwoPhaseUnwind(entry, exception, nullptr).force();
}

_Unwind_Reason_Code stowaway_resume_or_rethrow(Registers& entry, _Unwind_Exception* exception) {
  if (stop_function(exception) == 0) return stowaway_raise_exception(entry, exception);
  return TwoPhaseUnwind(entry, exception, nullptr).clean_up();
}

void stowaway_resume(Registers& entry, _Unwind_Exception* exception) {
  TwoPhaseUnwind(entry, exception, nullptr).resume();
}

#ifdef __ARM_EABI__
// With no argument, the slot is the only way back to the exception.
void stowaway_end_cleanup(Registers& entry) { TwoPhaseUnwind(entry, nullptr, nullptr).resume(); }
#endif

// Shows real return addresses, not records.
_Unwind_Reason_Code stowaway_backtrace(Registers& entry, _Unwind_Trace_Fn trace, void* argument) {
  Registers frame = entry;
  for (FrameDescription description;; step(frame, description, Purpose::look)) {
    frame.pc() = real_return_address(frame.pc());
    const bool described = describe(frame, description);
    if (!described && !traces_last_frame) return no_handler_found;
    if (!described) description = {};
    _Unwind_Context context(frame, description);
    if (trace(&context, argument) != _URC_NO_REASON) return phase1_error;
    if (!described) return _URC_END_OF_STACK;
  }
}

}  // extern "C"
}  // namespace stowaway

STOWAWAY_EXPORT void _Unwind_DeleteException(_Unwind_Exception* exception) {
  stowaway::release(exception);
}
