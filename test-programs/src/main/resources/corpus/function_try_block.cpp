// A function-try-block of a constructor or destructor rethrows when its handler ends; that of an
// ordinary function does not.
#include <cstdio>
struct Member { ~Member() { std::puts("member destroyed"); } };
__attribute__((noinline)) int fail(int code) { throw code; }
struct Unborn {
  Member member;
  int value;
  Unborn() try : value(fail(1)) {} catch (int code) { std::printf("constructor saw %d\n", code); }
};
struct Dying {
  Member member;
  ~Dying() noexcept(false) try { fail(2); } catch (int code) { std::printf("destructor saw %d\n", code); }
};
int ordinary() try { return fail(3); } catch (int code) { return -code; }
int main() {
  try { Unborn unborn; } catch (int code) { std::printf("main caught %d\n", code); }
  try { Dying dying; } catch (int code) { std::printf("main caught %d\n", code); }
  std::printf("returned %d\n", ordinary());
}
