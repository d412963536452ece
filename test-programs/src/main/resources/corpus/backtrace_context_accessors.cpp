// _Unwind_Backtrace from inside a handler: the accessors describe each frame, and the caller of
// the catching frame has its true return address.
// flags: -O0
// except: arm has other accessors, which backtrace_virtual_registers covers
// except: cortex-m has other accessors, which backtrace_virtual_registers covers
#include <cstdio>
#include <unwind.h>
void trace(), catcher(), caller();
void* return_address;
_Unwind_Word last_cfa;
_Unwind_Reason_Code visit(_Unwind_Context* context, void*) {
  auto start = reinterpret_cast<void (*)()>(_Unwind_GetRegionStart(context));
  const char* name = start == trace ? "trace" : start == catcher ? "catcher" : start == caller ? "caller" : nullptr;
  if (!name) return _URC_NO_REASON;
  int interrupted = -1;
  _Unwind_Ptr ip = _Unwind_GetIPInfo(context, &interrupted);
  std::printf("%s: lsda %d, interrupted %d, same ip %d, higher cfa %d\n", name,
              _Unwind_GetLanguageSpecificData(context) != 0, interrupted, ip == _Unwind_GetIP(context),
              _Unwind_GetCFA(context) > last_cfa);
  last_cfa = _Unwind_GetCFA(context);
  if (start != caller) return _URC_NO_REASON;
  std::printf("true return address %d\n", reinterpret_cast<void*>(ip) == return_address);
  return _URC_NORMAL_STOP;
}
void trace() { _Unwind_Backtrace(visit, nullptr); }
void catcher() {
  return_address = __builtin_return_address(0);
  try { throw 1; } catch (int) { trace(); }
}
void caller() { catcher(); }
int main() { caller(); }
