// A member pointer matches one of the same class, possibly more qualified. The conversion from a
// base's member to a derived class's does not apply.
#include <cstdio>
struct Base { int first = 1, second = 2; int sum() { return first + second; } };
struct Derived : Base {};
int main() {
  Base base;
  try { throw &Base::second; }
  catch (int Derived::*) { std::puts("Derived"); }
  catch (long Base::*) { std::puts("long"); }
  catch (const int Base::*field) { std::printf("field %d\n", base.*field); }
  try { throw &Base::sum; }
  catch (int Base::*) { std::puts("field"); }
  catch (int (Base::*method)()) { std::printf("method %d\n", (base.*method)()); }
}
