// A throw leaves two functions at once, and neither of them returns.
#include <cstdio>

struct Error {
  int code;
};

int divide(int dividend, int divisor) {
  if (divisor == 0) {
    throw Error{22};
  }
  return dividend / divisor;
}

void print_share(int people) {
  int share = divide(12, people);
  std::printf("each gets %d\n", share);
}

int main() {
  try {
    print_share(4);
    print_share(0);
    print_share(6);
  } catch (const Error& error) {
    std::printf("caught error %d\n", error.code);
  }
  std::puts("done");
}
