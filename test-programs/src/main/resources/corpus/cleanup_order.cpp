// Unwinding destroys the objects that were fully constructed, newest first, frame by frame.
#include <cstdio>
struct Guard { const char* name; ~Guard() { std::printf("destroy %s\n", name); } };
__attribute__((noinline)) void fail() { Guard guard{"fail"}; throw 7; }
__attribute__((noinline)) void middle() {
  Guard outer{"outer"};
  { Guard finished{"finished"}; }
  Guard inner{"inner"};
  fail();
  Guard never{"never"};
}
int main() {
  Guard survivor{"survivor"};
  try { middle(); } catch (int value) { std::printf("caught %d\n", value); }
}
