// Private and protected bases do not match, unless another path to the same virtual base is public.
#include <cstdio>
struct Base { int value = 3; };
struct Private : private Base {};
struct Protected : protected Base {};
struct Indirect : Private {};
struct Closed : private virtual Base {};
struct Open : virtual Base {};
struct Mixed : Closed, Open {};
template <class T> void attempt(const char* name) {
  try { throw T(); }
  catch (Base& base) { std::printf("%s is a Base, %d\n", name, base.value); }
  catch (...) { std::printf("%s is not\n", name); }
}
int main() {
  attempt<Private>("Private"); attempt<Protected>("Protected"); attempt<Indirect>("Indirect");
  attempt<Closed>("Closed"); attempt<Mixed>("Mixed");
}
