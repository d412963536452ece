// The language itself throws for a failed cast, typeid of null and an impossible array length.
// The nothrow form of operator new catches a bad_alloc inside the library.
#include <cstdio>
#include <new>
#include <typeinfo>
struct Base { virtual ~Base() {} };
struct Derived : Base {};
Base base;
Base* volatile some = &base;
Base* volatile none = nullptr;
volatile int length = -1;
int* volatile array;
int main() {
  try { (void)dynamic_cast<Derived&>(*some); } catch (std::bad_cast&) { std::puts("bad_cast"); }
  try { std::puts(typeid(*none).name()); } catch (std::bad_typeid&) { std::puts("bad_typeid"); }
  try { array = new int[length]; } catch (std::bad_alloc&) { std::puts("bad_alloc"); }
  array = static_cast<int*>(operator new(std::size_t(length) - 4096, std::nothrow));
  std::printf("nothrow gave null: %d\n", !array);
}
