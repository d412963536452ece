// A rethrow names no exception, and the handler that it leaves is not over yet.
#include <cstdio>
#include <exception>

struct Error {
  ~Error() { std::puts("error destroyed"); }
};

struct Witness {
  ~Witness() {
    bool handling = static_cast<bool>(std::current_exception());
    std::printf("witness: %s current exception\n", handling ? "there is a" : "no");
  }
};

void pass_on() {
  try {
    throw Error{};
  } catch (const Error&) {
    Witness witness;
    std::puts("rethrowing");
    throw;
  }
}

int main() {
  try {
    pass_on();
  } catch (const Error&) {
    std::puts("caught again");
  }
  Witness witness;
}
