// The accessors of the Itanium C++ ABI, exception handling, section 1.5, with GNU's additions.
#include "context.h"

#include "frame.h"

using namespace stowaway;

_Unwind_Context::_Unwind_Context(const Registers& frame, const FrameDescription& description)
    : cfa(frame.sp()),
      ip(frame.pc()),
      lsda(description.lsda),
      function_start(description.function_start),
      flags(extended_context_bit | (frame.is_interrupted() ? signal_frame_bit : 0)),
      personality(description.personality) {
  for (unsigned number = 0; number < register_count; number++) {
    registers[number] = frame.columns[column_of(number)];
    by_value[number] = 1;
  }
}

_Unwind_Reason_Code _Unwind_Context::call_personality(int actions, _Unwind_Exception* exception) {
  const auto routine = reinterpret_cast<_Unwind_Personality_Fn>(personality);
  return routine(1, actions, exception->exception_class, exception, this);
}

Word& _Unwind_Context::value(int number) {
  const bool direct = (flags & extended_context_bit) != 0 && by_value[number] != 0;
  return direct ? registers[number] : *pointer_to(registers[number]);
}

#pragma GCC visibility push(default)
extern "C" {

_Unwind_Word _Unwind_GetGR(_Unwind_Context* context, int number) { return context->value(number); }
void _Unwind_SetGR(_Unwind_Context* context, int number, _Unwind_Word value) {
  context->value(number) = value;
}
_Unwind_Ptr _Unwind_GetIP(_Unwind_Context* context) { return context->ip; }
void _Unwind_SetIP(_Unwind_Context* context, _Unwind_Ptr ip) { context->ip = ip; }
_Unwind_Ptr _Unwind_GetIPInfo(_Unwind_Context* context, int* before_instruction) {
  *before_instruction = (context->flags & _Unwind_Context::signal_frame_bit) != 0 ? 1 : 0;
  return context->ip;
}
_Unwind_Word _Unwind_GetCFA(_Unwind_Context* context) { return context->cfa; }
void* _Unwind_GetLanguageSpecificData(_Unwind_Context* context) {
  return pointer_to<void>(context->lsda);
}
_Unwind_Ptr _Unwind_GetRegionStart(_Unwind_Context* context) { return context->function_start; }
_Unwind_Ptr _Unwind_GetTextRelBase(_Unwind_Context* context) { return context->text_base; }
_Unwind_Ptr _Unwind_GetDataRelBase(_Unwind_Context* context) { return context->data_base; }

void* _Unwind_FindEnclosingFunction(void* pc) {
  Registers frame{};
  frame.return_to(address_of(pc));
  FrameDescription description;
  return describe(frame, description) ? pointer_to<void>(description.function_start) : nullptr;
}

}  // extern "C"
#pragma GCC visibility pop
