// continue, break, goto and return each end the handler that they leave.
#include <cstdio>
#include <exception>
struct Error { int code; ~Error() { std::printf("destroy %d\n", code); } };
__attribute__((noinline)) double run() {
  for (int i = 0;; i++) {
    try { throw Error{i}; } catch (Error& error) { if (error.code == 0) continue; break; }
  }
  try { throw Error{2}; } catch (...) { goto last; }
  std::puts("not reached");
last:
  try { throw Error{3}; } catch (Error& error) { return error.code + 0.5; }
}
int main() {
  double result = run();
  std::printf("result %.1f, current %d\n", result, bool(std::current_exception()));
}
