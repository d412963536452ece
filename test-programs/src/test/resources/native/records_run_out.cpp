// Handlers nest until no record is left. The terminate handler runs.
// except: cortex-m runs out of its pool first
#include <cstdio>
#include <cstdlib>
#include <exception>
int depth;
[[gnu::noinline]] void nest() { try { throw 1; } catch (int) { if (++depth < 5000) nest(); } }
int main() {
  std::set_terminate([] { std::printf("terminate at %d\n", depth); std::fflush(stdout); std::_Exit(3); });
  nest();
}
