// Exceptions cross between a program and its own shared library, in both directions.
// link: relay
// except: cortex-m has no shared libraries
#include <cstdio>
struct Error { int code; };
extern "C" void library_throw(int), library_call(void (*)()), library_inspect();
int main() {
  try { library_throw(1); } catch (Error& error) { std::printf("main caught %d\n", error.code); }
  try { library_call([] { throw Error{2}; }); } catch (...) { library_inspect(); }
}
