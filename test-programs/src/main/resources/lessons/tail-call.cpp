// The optimiser takes down the catching frame and only then jumps to __cxa_end_catch.
// flags: -O2
#include <cstdio>

struct Error {
  ~Error() { std::puts("error destroyed"); }
};

[[gnu::noinline]] void send(bool connected) {
  if (!connected) {
    throw Error{};
  }
}

[[gnu::noinline]] void try_send(bool connected) {
  try {
    send(connected);
  } catch (const Error&) {
    std::puts("ignored");
  }  // Nothing follows the handler, so its end can be a tail call.
}

int main() {
  try_send(false);
  std::puts("back in main");
}
