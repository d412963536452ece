// A longjmp that runs destructors: the program's own stop function lets _Unwind_ForcedUnwind go
// on until it reaches the frame that called setjmp.
// except: arm gives _Unwind_GetRegionStart no function in a stop function
// except: cortex-m gives _Unwind_GetRegionStart no function in a stop function
#include <csetjmp>
#include <cstdio>
#include <unwind.h>
_Unwind_Exception forced;
std::jmp_buf target;
struct Guard { const char* name; ~Guard() { std::printf("cleanup %s\n", name); } };
void run();
_Unwind_Reason_Code stop(int, _Unwind_Action actions, _Unwind_Exception_Class, _Unwind_Exception*,
                         _Unwind_Context* context, void* argument) {
  if (_Unwind_GetRegionStart(context) != reinterpret_cast<_Unwind_Ptr>(run)) return _URC_NO_REASON;
  std::printf("stop: forced %d, argument %s\n", (actions & _UA_FORCE_UNWIND) != 0, static_cast<char*>(argument));
  std::longjmp(target, 1);
}
char argument[] = "kept";
__attribute__((noinline)) void inner() { Guard guard{"inner"}; _Unwind_ForcedUnwind(&forced, stop, argument); }
__attribute__((noinline)) void outer() {
  Guard guard{"outer"};
  try { inner(); } catch (int) { std::puts("int"); }
}
__attribute__((noinline)) void run() { if (setjmp(target) == 0) outer(); else std::puts("arrived"); }
int main() { run(); }
