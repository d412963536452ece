// A base that occurs twice does not match, even when one occurrence is virtual or private.
#include <cstdio>
struct Base { int value = 0; };
struct Left : Base {};
struct Right : Base { int right = 2; };
struct Shared : virtual Base {};
struct Hidden : private Base {};
struct Twice : Left, Right {};
struct HalfVirtual : Shared, Right {};
struct HalfPrivate : Hidden, Right {};
template <class T> void attempt() {
  try { throw T(); }
  catch (Base&) { std::puts("Base"); }
  catch (Right& right) { std::printf("Right %d\n", right.right); }
}
int main() {
  attempt<Twice>(); attempt<HalfVirtual>(); attempt<HalfPrivate>();
  static Twice twice;
  try { throw &twice; } catch (Base*) { std::puts("Base*"); } catch (Left*) { std::puts("Left*"); }
}
