// What EHABI (sections 8 and 9) and libgcc give to a personality routine.
#include "context.h"

#include "frame.h"

using namespace stowaway;

_Unwind_Context::_Unwind_Context(const Registers& registers, const FrameDescription& entry)
    : frame(registers), description(entry) {
  value(14) = frame.pc();
}

_Unwind_Reason_Code _Unwind_Context::call_personality(int actions, _Unwind_Exception* exception) {
  exception->pr_cache.fnstart = description.function_start;
  exception->pr_cache.ehtp = pointer_to<_Unwind_EHT_Header>(description.instructions - 5);
  exception->pr_cache.additional = 0;
  const int state =
      ((actions & _UA_SEARCH_PHASE) != 0 ? _US_VIRTUAL_UNWIND_FRAME : _US_UNWIND_FRAME_STARTING) |
      ((actions & _UA_FORCE_UNWIND) != 0 ? _US_FORCE_UNWIND : 0);
  const auto routine = reinterpret_cast<decltype(&__gxx_personality_v0)>(description.personality);
  return routine(static_cast<_Unwind_State>(state), exception, this);
}

[[gnu::noinline]] Word& _Unwind_Context::value(unsigned number) {
  if (number < 4) return scratch[number];
  if (number < 12) return frame.r(number);
  if (number % 2 == 0) return scratch[number / 2 - 2];
  return number == 13 ? frame.sp() : frame.pc();
}

namespace {

// Core registers only, as in libgcc.
_Unwind_VRS_Result check(_Unwind_VRS_RegClass kind, _uw number,
                         _Unwind_VRS_DataRepresentation representation) {
  if (kind != _UVRSC_CORE) return _UVRSR_NOT_IMPLEMENTED;
  return number < 16 && representation == _UVRSD_UINT32 ? _UVRSR_OK : _UVRSR_FAILED;
}

}  // namespace

extern "C" {

_Unwind_VRS_Result _Unwind_VRS_Get(_Unwind_Context* context, _Unwind_VRS_RegClass kind, _uw number,
                                   _Unwind_VRS_DataRepresentation representation, void* value) {
  const _Unwind_VRS_Result result = check(kind, number, representation);
  if (result == _UVRSR_OK) *static_cast<Word*>(value) = context->value(number);
  return result;
}

_Unwind_VRS_Result _Unwind_VRS_Set(_Unwind_Context* context, _Unwind_VRS_RegClass kind, _uw number,
                                   _Unwind_VRS_DataRepresentation representation, void* value) {
  const _Unwind_VRS_Result result = check(kind, number, representation);
  if (result == _UVRSR_OK) context->value(number) = *static_cast<Word*>(value);
  return result;
}

_Unwind_Reason_Code __gnu_unwind_frame(_Unwind_Exception* /*exception*/, _Unwind_Context* context) {
  const Slot slot = step(context->frame, context->description, Purpose::look);
  return slot.address != nullptr ? _URC_OK : _URC_FAILURE;
}

void* _Unwind_GetLanguageSpecificData(_Unwind_Context* context) {
  return pointer_to<void>(context->description.lsda);
}
_Unwind_Ptr _Unwind_GetRegionStart(_Unwind_Context* context) {
  return context->description.function_start;
}
_Unwind_Word _Unwind_GetCFA(_Unwind_Context* context) { return context->frame.sp(); }
_Unwind_Ptr _Unwind_GetDataRelBase(_Unwind_Context* /*context*/) { return 0; }
_Unwind_Ptr _Unwind_GetTextRelBase(_Unwind_Context* /*context*/) { return 0; }
void _Unwind_Complete(_Unwind_Exception* /*exception*/) {}

// Tables name these routines, but the runtime reads their frames itself and never calls them.
_Unwind_Reason_Code __gxx_personality_v0(_Unwind_State /*state*/, _Unwind_Exception* /*exception*/,
                                         _Unwind_Context* /*context*/) {
  return _URC_FAILURE;
}
[[gnu::alias("__gxx_personality_v0")]] decltype(__gxx_personality_v0) __aeabi_unwind_cpp_pr0,
    __aeabi_unwind_cpp_pr1, __aeabi_unwind_cpp_pr2;

}  // extern "C"
