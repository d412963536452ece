// A constructor throws in the middle of new[]: the finished elements and the finished part of the
// failed one are destroyed, and the memory is given back.
#include <cstdio>
#include <cstdlib>
int made;
struct Part { int id = made++; ~Part() { std::printf("part %d\n", id); } };
struct Whole : Part {
  Whole() { if (id == 2) throw id; }
  ~Whole() { std::printf("whole %d\n", id); }
  static void* operator new[](std::size_t size) { return std::malloc(size); }
  static void operator delete[](void* block) { std::puts("freed"); std::free(block); }
};
int main() {
  try { new Whole[4]; } catch (int id) { std::printf("caught %d\n", id); }
}
