// An exception_ptr keeps the exception past its handler. The last copy to go destroys it.
#include <cstdio>
#include <exception>
struct Error { int code; ~Error() { std::printf("destroy %d\n", code); } };
int main() {
  std::exception_ptr first, second;
  try { throw Error{1}; } catch (...) {
    first = std::current_exception();
    std::printf("equal %d\n", first == std::current_exception());
  }
  second = first;
  first = nullptr;
  try { std::rethrow_exception(second); } catch (Error& error) { error.code++; }
  try { std::rethrow_exception(second); } catch (Error& error) { std::printf("caught %d\n", error.code); }
  second = nullptr;
  std::puts("done");
}
