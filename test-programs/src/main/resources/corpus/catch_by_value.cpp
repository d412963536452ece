// Catching by value copies, and slices, the exception before the handler is active: the copy
// constructor gets its argument from __cxa_get_exception_ptr. The copy dies before the original.
#include <cstdio>
struct Padding { long unused = -1; };
struct Base {
  int code = 4;
  bool copy = false;
  Base() = default;
  Base(const Base& other) : code(other.code), copy(true) { std::printf("copy of %d\n", code); }
  ~Base() { std::printf("destroy %s %d\n", copy ? "copy" : "original", code); }
};
struct Derived : Padding, Base { Derived() {} };
int main() {
  try { throw Derived(); } catch (Base base) { base.code++; }
}
