// _Unwind_Backtrace from inside a handler under ARM's exception ABI, where a frame is read through
// _Unwind_VRS_Get. The caller of the catching frame has its true return address.
// flags: -O0
// isa: arm cortex-m
#include <cstdio>
#include <unwind.h>
_Unwind_Word return_address, last_sp;
int frames;
_Unwind_Reason_Code visit(_Unwind_Context* context, void*) {
  _Unwind_Word sp = _Unwind_GetGR(context, 13), pc = _Unwind_GetGR(context, 15), scratch = 42;
  std::printf("frame %d: higher sp %d, true return address %d\n", frames, sp > last_sp, pc == return_address);
  last_sp = sp;
  if (++frames < 3) return _URC_NO_REASON;
  _Unwind_VRS_Set(context, _UVRSC_CORE, 4, _UVRSD_UINT32, &scratch);
  double wide;
  std::printf("r4 %u, d8 refused %d\n", unsigned(_Unwind_GetGR(context, 4)),
              _Unwind_VRS_Get(context, _UVRSC_VFP, 8, _UVRSD_DOUBLE, &wide) != _UVRSR_OK);
  return _URC_END_OF_STACK;
}
void trace() { std::printf("result %d\n", _Unwind_Backtrace(visit, nullptr)); }
void catcher() {
  return_address = reinterpret_cast<_Unwind_Word>(__builtin_return_address(0));
  try { throw 1; } catch (int) { trace(); }
}
int main() { catcher(); }
