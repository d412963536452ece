// A function changes its own return address, so that it goes back to an earlier call of it. With an
// argument it then throws, and the exception lands in the handler of that earlier call.
// flags: -O0 -fno-omit-frame-pointer
// isa: arm64 x86-64
#include <cstdio>
#include <cstdlib>
void* earlier;
void visit(bool throws) {
  void** slot = static_cast<void**>(__builtin_frame_address(0)) + 1;
  if (!earlier) { earlier = *slot; return; }
  *slot = earlier;
  if (throws) throw 1;
}
int main(int argc, char**) {
  static int passes;
  try { visit(false); } catch (int) { std::puts("caught for the wrong call"); std::exit(0); }
  if (++passes == 2) { std::puts("returned to the wrong call"); std::exit(0); }
  visit(argc > 1);
}
