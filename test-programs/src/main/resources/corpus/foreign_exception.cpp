// Another language's exception runs cleanups, matches only catch (...), has no exception_ptr, and
// is deleted through its own cleanup function when the handler ends.
#include <cstdio>
#include <cstring>
#include <exception>
#include <unwind.h>
_Unwind_Exception foreign;
struct Guard { ~Guard() { std::puts("cleanup"); } };
__attribute__((noinline)) void raise_foreign() {
  Guard guard;
  std::memcpy(&foreign.exception_class, "OTHRLANG", 8);
  foreign.exception_cleanup = [](_Unwind_Reason_Code reason, _Unwind_Exception* exception) {
    std::printf("deleted: reason %d, same %d\n", reason, exception == &foreign);
  };
  _Unwind_RaiseException(&foreign);
}
int main() {
  try { raise_foreign(); }
  catch (int) { std::puts("int"); }
  catch (...) { std::printf("caught, exception_ptr %d\n", bool(std::current_exception())); }
  std::puts("done");
}
