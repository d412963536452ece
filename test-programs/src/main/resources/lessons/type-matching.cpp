// The first handler that fits is taken, and a base class may start at another address.
#include <cstdio>

struct Error {
  int code = 5;
};
struct Retryable {
  int seconds = 30;
};
struct Timeout : Error, Retryable {};
struct DiskFull : Error {};

void fetch() {
  throw Timeout{};
}

void download() {
  try {
    fetch();
  } catch (const DiskFull&) {
    std::puts("disk full");
  } catch (const Retryable& retryable) {
    std::printf("retry in %d seconds\n", retryable.seconds);
  } catch (const Error& error) {
    std::printf("error %d\n", error.code);
  }
}

int main() {
  try {
    download();
  } catch (const Timeout&) {
    std::puts("timeout");
  }
}
