// A foreign exception survives "throw;" and is deleted once, by the last handler.
#include <cstdio>
#include <cstring>
#include <unwind.h>
_Unwind_Exception foreign;
__attribute__((noinline)) void relay() {
  try { _Unwind_RaiseException(&foreign); } catch (...) { std::puts("first handler"); throw; }
}
int main() {
  std::memcpy(&foreign.exception_class, "OTHRLANG", 8);
  foreign.exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception*) { std::puts("deleted"); };
  try { relay(); } catch (...) { std::puts("second handler"); }
  std::puts("done");
}
