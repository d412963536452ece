// When the search finds no handler, _Unwind_RaiseException returns with the stack untouched.
#include <cstdio>
#include <cstring>
#include <unwind.h>
_Unwind_Exception foreign;
struct Guard { ~Guard() { std::puts("scope ends normally"); } };
int main() {
  std::memcpy(&foreign.exception_class, "OTHRLANG", 8);
  Guard guard;
  try { _Unwind_RaiseException(&foreign); std::puts("returned"); } catch (int) { std::puts("int"); }
}
