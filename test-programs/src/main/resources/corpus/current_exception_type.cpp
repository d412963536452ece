// __cxa_current_exception_type names the thrown type of the innermost handler's exception.
#include <cstdio>
#include <cxxabi.h>
#include <exception>
#include <typeinfo>
struct Base {};
struct Derived : Base {};
__attribute__((noinline)) void show() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  std::puts(type ? type->name() : "none");
}
int main() {
  show();
  try { throw Derived(); } catch (Base&) {
    show();
    try { throw 1.5; } catch (...) { show(); }
    show();
  }
  try { std::rethrow_exception(std::make_exception_ptr(1)); } catch (...) { show(); }
  show();
}
