// A handler throws a new exception, so for a moment one frame holds two.
#include <cstdio>

struct Error {
  const char* name;
  ~Error() { std::printf("destroy %s\n", name); }
};

void translate() {
  try {
    try {
      throw Error{"first"};
    } catch (const Error& error) {
      std::printf("caught %s\n", error.name);
      throw Error{"second"};
    }
  } catch (const Error& error) {
    std::printf("caught %s\n", error.name);
  }
}

int main() {
  translate();
  std::puts("back in main");
}
