// A pointer to a noexcept function converts to a plain one, but not the other way round.
// flags: -std=c++17
#include <cstdio>
int safe() noexcept { return 1; }
int risky() { return 2; }
int main() {
  try { throw &safe; } catch (int (*function)()) { std::printf("plain %d\n", function()); }
  try { throw &risky; }
  catch (int (*)() noexcept) { std::puts("noexcept"); }
  catch (long (*)()) { std::puts("another result"); }
  catch (int (*function)()) { std::printf("plain %d\n", function()); }
}
