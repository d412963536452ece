// The exception being handled is thrown again through an exception_ptr, and caught as another
// base. Each handler keeps its own view of the one object.
#include <cstdio>
#include <exception>
struct Left { int left = 1; };
struct Right { int right = 2; };
struct Error : Left, Right { Error() {} ~Error() { std::puts("destroyed"); } };
struct Probe { ~Probe() { std::printf("uncaught %d\n", std::uncaught_exceptions()); } };
int main() {
  try { throw Error(); } catch (Left& left) {
    std::exception_ptr outer = std::current_exception();
    try { Probe probe; std::rethrow_exception(outer); }
    catch (Right& right) { std::printf("right %d, same %d\n", right.right, outer == std::current_exception()); }
    std::printf("left %d\n", left.left);
  }
}
