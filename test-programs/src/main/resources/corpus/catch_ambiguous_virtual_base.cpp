// Root occurs twice, once as a virtual base, and a later path leads to the virtual one again.
// It is still ambiguous. libc++abi 19 forgets that and takes the first handler.
// library: libstdc++
#include <cstdio>
struct Root { int value = 0; };
struct Shared : virtual Root {};
struct Own : Root {};
struct Twice : Shared, Own {};
struct Again : virtual Root { int again = 4; };
struct Error : Twice, Again {};
int main() {
  try { throw Error(); }
  catch (Root&) { std::puts("Root"); }
  catch (Again& base) { std::printf("Again %d\n", base.again); }
}
