// A handler for a base that is not the first gets an adjusted address, by reference or by pointer.
// A null pointer stays null.
#include <cstdio>
struct Left { int left = 1; };
struct Right { int right = 2; };
struct Both : Left, Right {};
struct Tagged { virtual ~Tagged() {} };
struct Outer : Tagged, Both {};
Outer outer;
int main() {
  try { throw Outer(); } catch (Left& base) { std::printf("left %d\n", base.left); }
  try { throw Outer(); } catch (Right& base) { std::printf("right %d\n", base.right); }
  try { throw &outer; } catch (Right* base) { std::printf("adjusted %d\n", base == &outer); }
  try { throw static_cast<Outer*>(nullptr); } catch (Right* base) { std::printf("null %d\n", !base); }
}
