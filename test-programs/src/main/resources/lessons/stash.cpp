// One throw, one destructor, one handler. The end of the handler must find the exception again.
#include <cstdio>

struct Error {
  int code;
};

struct Lock {
  ~Lock() { std::puts("lock released"); }
};

void update() {
  Lock lock;
  throw Error{42};
}

void try_update() {
  try {
    update();
  } catch (const Error& error) {
    std::printf("caught error %d\n", error.code);
  }  // The compiler calls __cxa_end_catch() here, with no argument.
}

int main() {
  try_update();
  std::puts("back in main");
}
