// The ABI's array helpers clean up after a throwing element and pass the exception on. libstdc++
// does so by catching it, making it uncaught again by hand, and catching it once more.
#include <cstdio>
#include <cxxabi.h>
#include <exception>
#if defined(__arm__) && defined(__GLIBCXX__)
using Result = void*;  // Constructors and destructors return "this" on 32-bit ARM.
#else
using Result = void;
#endif
int made;
Result construct(void* element) {
  if (made == 2) throw made;
  *static_cast<int*>(element) = made++;
  return Result(element);
}
Result destroy(void* element) {
  int id = *static_cast<int*>(element);
  std::printf("destroy %d\n", id);
  if (id == 12) throw id;
  return Result(element);
}
int main() {
  try { abi::__cxa_vec_new(4, sizeof(int), 2 * sizeof(long), construct, destroy); }
  catch (int id) { std::printf("constructor %d threw\n", id); }
  int elements[] = {10, 11, 12, 13};
  try { abi::__cxa_vec_dtor(elements, 4, sizeof(int), destroy); }
  catch (int id) { std::printf("destructor %d threw\n", id); }
  std::printf("current %d, uncaught %d\n", bool(std::current_exception()), std::uncaught_exceptions());
}
