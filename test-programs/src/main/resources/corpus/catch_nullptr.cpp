// nullptr is caught by every pointer and member pointer type, as that type's own null value:
// for a pointer to a data member that is -1, not 0.
#include <cstddef>
#include <cstdio>
struct Thing { int field; void method(); };
template <class Caught> void attempt(const char* name) {
  try { throw nullptr; } catch (Caught caught) { std::printf("%s null %d\n", name, caught == nullptr); }
}
int main() {
  attempt<std::nullptr_t>("nullptr_t");
  attempt<Thing*>("object");
  attempt<void (*)()>("function");
  attempt<int Thing::*>("field");
  attempt<void (Thing::*)()>("method");
  try { throw 0; } catch (void*) { std::puts("pointer"); } catch (int) { std::puts("0 is an int"); }
}
