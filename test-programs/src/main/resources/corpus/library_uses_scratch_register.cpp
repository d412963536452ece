// A handler formats a time for its log. On ARM64 Linux x18 is an ordinary scratch register, and
// glibc's date arithmetic uses it.
#include <cstdio>
#include <ctime>
struct Error { ~Error() { std::puts("destroyed"); } };
int main() {
  try { throw Error(); } catch (const Error&) {
    std::time_t when = 1000000000;
    std::printf("failed in %d\n", 1900 + std::gmtime(&when)->tm_year);
  }
}
