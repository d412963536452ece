// A shared library that throws, cleans up and rethrows for its callers.
#include <cstdio>
struct Error { int code; };
struct Detailed : Error {};
namespace { struct Guard { ~Guard() { std::puts("library cleanup"); } }; }
extern "C" void library_throw(int code) { Guard guard; throw Detailed{{code}}; }
extern "C" void library_call(void (*callback)()) {
  try { callback(); } catch (Error& error) { std::printf("library caught %d\n", error.code); throw; }
}
extern "C" void library_inspect() {
  try { throw; } catch (Error& error) { std::printf("library sees %d\n", error.code); }
}
