// The last cleanup before a noexcept frame is that of __morestack, on a segment that it has given up.
#include <cstdio>
#include <cstdlib>
#include <exception>
[[gnu::noinline]] void fail() { std::puts("throwing"); throw 1; }
void (*volatile call)() = fail;
[[gnu::noinline]] void wall() noexcept { call(); }
int main() {
  std::set_terminate([] {
    std::printf("current: %d\n", bool(std::current_exception()));
    std::fflush(stdout);
    std::_Exit(7);
  });
  wall();
}
