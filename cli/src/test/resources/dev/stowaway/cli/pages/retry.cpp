#include <cstdio>
#include <exception>

struct Error : std::exception {
  mutable int asked = 0;
  const char* what() const noexcept override { return asked++ ? "asked before" : "no such row"; }
};
struct Tag {};
struct Missing : Error, private Tag {};
struct Connection {
  int id;
  ~Connection() { std::printf("%d", id); }
};

template <class F> int retry(F attempt) {
  try {
    return attempt();
  } catch (const Tag&) {
    return 0;
  } catch (const Error&) {
    throw;
  }
}

[[gnu::noinline]] int find(int key) {
  Connection pool[20] = {};
  if (key > 0) throw Missing();
  return key;
}

int main(int argc, char**) {
  try {
    retry([&] { return find(argc); });
  } catch (const Error& error) {
    std::printf(" %s\n", error.what());
  }
}
