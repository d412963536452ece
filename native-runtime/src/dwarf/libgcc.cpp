// The shared glibc calls libgcc's unwinder directly, whatever else the program has linked. These
// functions take the work back from it.
#include <execinfo.h>

#include "context.h"
#include "two_phase_unwind.h"

using namespace stowaway;

extern "C" {

[[noreturn]] void stowaway_leave_libgcc(_Unwind_Exception* exception, _Unwind_Context* context);

// Finds the frame that libgcc has come to, and enters its landing pad with a record.
void stowaway_take_over(Registers& entry, _Unwind_Exception* exception, _Unwind_Context* context) {
  Record* record = search_stack<Search::restore>(
      entry, [=](const Record& each) { return !each.is_caught() && each.exception == exception; });
  const Word sp = context->cfa & ~Word{1};  // A stub's CFA is odd.
  Walk walk(entry);
  while (walk.frame().sp() != sp || real_return_address(walk.frame().pc()) != context->ip) {
    if (!walk.to_caller()) fatal("cannot find the frame that libgcc is unwinding");
  }
  Registers frame = walk.frame();
  frame.pc() = context->ip;
  TwoPhaseUnwind(entry, exception, record).take_over(frame);
}

// Only another unwinder calls this.
_Unwind_Reason_Code __gxx_personality_v0(int version, _Unwind_Action actions,
                                         _Unwind_Exception_Class /*exception_class*/,
                                         _Unwind_Exception* exception, _Unwind_Context* context) {
  if (version != 1) return _URC_FATAL_PHASE1_ERROR;
  if (context->lsda == 0) return _URC_CONTINUE_UNWIND;
  int before_instruction = 0;
  const Word ip = _Unwind_GetIPInfo(context, &before_instruction);
  FrameAction action;
  const FrameAction::Kind kind = frame_action(context->lsda, context->function_start,
                                              ip + before_instruction - 1, exception, action);
  if (kind == FrameAction::pass) return _URC_CONTINUE_UNWIND;
  if ((actions & _UA_SEARCH_PHASE) == 0) stowaway_leave_libgcc(exception, context);
  return kind == FrameAction::cleanup ? _URC_CONTINUE_UNWIND : _URC_HANDLER_FOUND;
}

// libgcc would show each stub as one more frame.
[[gnu::weak]] STOWAWAY_EXPORT int backtrace(void** array, int size) {
  struct Trace {
    void** array;
    int size;
    int count;
  } trace{array, size, -1};  // The first frame is this function's.
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        Trace& so_far = *static_cast<Trace*>(argument);
        if (so_far.count >= so_far.size || context->ip == 0) return _URC_END_OF_STACK;
        if (so_far.count >= 0) so_far.array[so_far.count] = pointer_to<void>(context->ip);
        so_far.count++;
        return _URC_NO_REASON;
      },
      &trace);
  return trace.count > 0 ? trace.count : 0;
}

}  // extern "C"
