// A stop function under ARM's exception ABI: its class is an array, and its last two arguments come
// on the stack. It lets every cleanup run, and ends the program where the tables end.
// isa: arm cortex-m
// compiler: gcc
#include <cstdio>
#include <cstdlib>
#include <unwind.h>
_Unwind_Control_Block forced;
struct Guard { const char* name; ~Guard() { std::printf("cleanup %s\n", name); } };
_Unwind_Reason_Code stop(int, _Unwind_Action actions, _Unwind_Exception_Class kind, _Unwind_Control_Block* block,
                         _Unwind_Context*, void* argument) {
  if (!(actions & _UA_END_OF_STACK)) return _URC_NO_REASON;
  std::printf("stop: same class %d, same block %d, argument %s\n", kind == forced.exception_class, block == &forced, static_cast<char*>(argument));
  std::exit(0);
}
char argument[] = "kept";
__attribute__((noinline)) void inner() { Guard guard{"inner"}; _Unwind_ForcedUnwind(&forced, stop, argument); }
int main() {
  Guard guard{"outer"};
  try { inner(); } catch (int) { std::puts("int"); }
}
