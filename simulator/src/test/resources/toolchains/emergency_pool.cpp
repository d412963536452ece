// With malloc failing, the library takes each exception from its emergency pool, and must get it back.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <sys/resource.h>
int main() {
  std::puts("start");
  rlimit limit{200 << 20, 200 << 20};
  setrlimit(RLIMIT_AS, &limit);
  for (size_t size = 1 << 24; size >= 8; size -= size > 1024 ? size / 2 : 8) {
    while (void* volatile block = std::malloc(size)) {}
  }
  int caught = 0;
  for (int i = 0; i < 20; i++) {
    try { void* volatile block = new char[100]; } catch (std::bad_alloc&) { caught++; }
  }
  std::printf("%d\n", caught);
}
