// Types with internal linkage, local classes and template instances are each a type of their own.
// g++ marks the name of such a type with '*', to have it compared by address.
#include <cstdio>
namespace { struct Hidden {}; struct MoreHidden : Hidden {}; }
template <int N> struct Numbered {};
template <int N> void local(void (*inner)()) {
  struct Error {};
  try { if (inner) inner(); throw Error(); } catch (Error&) { std::printf("local %d\n", N); if (!inner) throw; }
}
int main() {
  try { throw MoreHidden(); } catch (Hidden&) { std::puts("hidden"); }
  try { throw Numbered<2>(); } catch (Numbered<1>&) { std::puts("one"); } catch (Numbered<2>&) { std::puts("two"); }
  try { local<1>([] { local<2>(nullptr); }); } catch (...) { std::puts("passed local 1"); }
}
