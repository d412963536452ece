// make_exception_ptr may build an exception without ever throwing it. It can still be rethrown.
#include <cstdio>
#include <exception>
int alive;
struct Error {
  int code;
  explicit Error(int c) : code(c) { alive++; }
  Error(const Error& other) : code(other.code) { alive++; }
  ~Error() { alive--; }
};
int main() {
  std::exception_ptr made = std::make_exception_ptr(Error(3));
  std::make_exception_ptr(Error(4));
  std::printf("alive %d, current %d\n", alive, bool(std::current_exception()));
  try { std::rethrow_exception(made); } catch (Error& error) { std::printf("caught %d\n", error.code); }
  made = std::make_exception_ptr("text");
  try { std::rethrow_exception(made); } catch (const char* text) { std::printf("%s, alive %d\n", text, alive); }
}
