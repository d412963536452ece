// An exception passes through C library frames that have unwind entries but no personality, and
// then runs a cleanup attribute.
// except: cortex-m has a qsort with no unwind entry, so every runtime terminates
#include <cstdio>
#include <cstdlib>
int compare(const void*, const void*) { throw "incomparable"; }
void release(int* handle) { std::printf("released %d\n", *handle); }
__attribute__((noinline)) void sort() {
  int handle __attribute__((cleanup(release))) = 3;
  int numbers[] = {5, 3, 8, 1, 9, 2};
  std::qsort(numbers, 6, sizeof(int), compare);
}
int main() {
  try { sort(); } catch (const char* text) { std::puts(text); }
}
