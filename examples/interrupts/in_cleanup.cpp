// An interrupt arrives while a destructor runs for another exception. Try --raise-in-cleanup.
#include <stowaway.h>

#include <cstdio>

struct Failure {};
struct Stop {};

struct Flush {
  ~Flush() noexcept(false) {
    stowaway::interrupt(stowaway::this_thread(), [](void*) { throw Stop{}; });
    stowaway::poll();
    std::puts("flushed");
  }
};

int main() {
  try {
    try {
      Flush flush;
      throw Failure{};
    } catch (const Failure&) {
      std::puts("failed");
      stowaway::poll();
    }
  } catch (const Stop&) {
    std::puts("stopped");
  }
}
