// A pointer handler may add qualifiers but not drop them, and below the first level only where
// every level above is const. A derived class converts to its base at the first level only.
#include <cstdio>
struct Base {};
struct Derived : Base {};
template <class Thrown, class Caught> void attempt(const char* what) {
  try { throw Thrown(); }
  catch (Caught) { std::printf("%s: yes\n", what); }
  catch (...) { std::printf("%s: no\n", what); }
}
int main() {
  attempt<int*, const volatile int*>("add qualifiers");
  attempt<const int*, int*>("drop const");
  attempt<volatile int*, const int*>("drop volatile");
  attempt<int**, const int**>("add below non-const");
  attempt<int**, const int* const*>("add below const");
  attempt<int***, int* const* const*>("three levels");
  attempt<Derived*, const Base*>("to const base");
  attempt<Derived**, Base* const*>("to base at second level");
}
