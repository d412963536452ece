// An exception that is too large for the pool, and more exceptions than it holds, come from the heap.
// except: cortex-m has no heap for exceptions by default
#include <cstdio>
#include <exception>
struct Large { char bytes[100000]; int last; };
std::exception_ptr kept[5000];
int main() {
  try { throw Large{{}, 3}; } catch (const Large& large) { std::printf("large %d\n", large.last); }
  int count = 0, right = 0;
  for (auto& each : kept) try { throw count++; } catch (int) { each = std::current_exception(); }
  for (int i = 0; i < count; i++) try { std::rethrow_exception(kept[i]); } catch (int value) { right += value == i; }
  std::printf("%d right\n", right);
}
