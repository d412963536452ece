// On 32-bit ARM a cleanup ends with __cxa_end_cleanup(), which is not told what to resume.
// isa: arm
#include <cstdio>

struct Error {
  const char* what;
};

struct Lock {
  ~Lock() { std::puts("unlocked"); }
};

void flush() {
  Lock lock;
  throw Error{"flush failed"};
}

struct File {
  ~File() {
    try {
      flush();
    } catch (const Error& error) {
      std::printf("~File caught: %s\n", error.what);
    }
  }
};

void save() {
  File file;
  throw Error{"disk full"};
}

int main() {
  try {
    save();
  } catch (const Error& error) {
    std::printf("main caught: %s\n", error.what);
  }
}
