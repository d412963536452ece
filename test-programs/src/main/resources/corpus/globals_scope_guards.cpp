// Scope guards that read the uncaught count from the ABI's block, as Boost.Core, folly and gsl-lite
// do. The getter is a const function, so the compiler or the guard itself keeps its result.
#include <cstdio>
#include <cstring>
struct Globals { void* caught_exceptions; unsigned uncaught_exceptions; };
extern "C" [[gnu::const]] Globals* get_globals() noexcept asm("__cxa_get_globals");
inline unsigned fresh() { return get_globals()->uncaught_exceptions; }
__attribute__((noinline)) unsigned cached() {
  static unsigned* count = &get_globals()->uncaught_exceptions;
  return *count;
}
template <unsigned count()>
struct Transaction {
  const char* name;
  unsigned before = count();
  ~Transaction() { std::printf("%s: %s\n", name, count() > before ? "rollback" : "commit"); }
};
__attribute__((noinline)) void step(bool fail) { if (fail) throw 1; }
__attribute__((noinline)) void update(bool fail) {
  Transaction<fresh> first{"fresh"};
  Transaction<cached> second{"cached"};
  step(fail);
}
struct UpdatesWhileUnwinding { ~UpdatesWhileUnwinding() { update(false); } };
int main() {
  update(false);
  try { update(true); } catch (int) { std::puts("caught"); }
  try { UpdatesWhileUnwinding nested; step(true); } catch (int) { update(false); }
}
