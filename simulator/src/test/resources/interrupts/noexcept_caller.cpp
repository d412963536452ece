// An interrupt waits while a noexcept function is in its way, unless a handler comes first.
#include <stowaway.h>

#include <cstdio>

struct Stop {};
void* volatile sink;

[[gnu::noinline]] void allocate() noexcept { sink = new int; }

[[gnu::noinline]] void guarded() noexcept {
  try {
    allocate();
    std::puts("passed the noexcept function");
    sink = new int;
  } catch (const Stop&) {
    std::puts("stopped at the next poll point");
  }
}

int main() {
  stowaway::interrupt(1, [](void*) { throw Stop{}; });
  guarded();
}
