// The runtime finds a handler before it destroys anything. The second throw has none.
#include <cstdio>
#include <cstdlib>
#include <exception>

struct Error {};

struct File {
  ~File() { std::puts("file closed"); }
};

void save() {
  File file;
  std::puts("throwing");
  throw Error{};
}

void give_up() {
  std::puts("terminate handler");
  std::exit(3);
}

int main() {
  std::set_terminate(give_up);
  try {
    save();
  } catch (const Error&) {
    std::puts("caught");
  }
  save();
}
