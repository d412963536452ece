// Unwinding destroys the objects that exist at the throw, newest first.
#include <cstdio>
#include <exception>

struct Error {};

struct Local {
  const char* name;
  ~Local() { std::printf("destroy %s, %d in flight\n", name, std::uncaught_exceptions()); }
};

void check(bool ok) {
  if (!ok) {
    throw Error{};
  }
}

void inner() {
  Local c{"c"};
  check(false);
  Local d{"d"};
}

void outer() {
  Local a{"a"};
  Local b{"b"};
  inner();
}

int main() {
  try {
    outer();
  } catch (const Error&) {
    Local e{"e"};
  }
}
