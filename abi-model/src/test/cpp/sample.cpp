// A program with each kind of table entry. It is only read, never run.
#include <stdexcept>

struct Guard {
  ~Guard();
};

namespace {
struct Local {};
}

volatile int sink;

Guard::~Guard() { sink = 1; }

extern "C" __attribute__((noinline)) void thrower(int n) {
  Guard guard;
  if (n == 1) throw std::runtime_error("one");
  if (n == 2) throw Local();
  if (n == 3) throw n;
}

// A second name, as the C library gives to most of its functions.
extern "C" void __internal_thrower(int) __attribute__((alias("thrower")));

extern "C" __attribute__((noinline)) int realigned(int n) {
  alignas(128) volatile char fixed[128];
  volatile char *variable = static_cast<char *>(__builtin_alloca(n));
  fixed[0] = variable[0] = 1;
  thrower(n);
  return fixed[0];
}

int main(int argc, char **) {
  try {
    return realigned(argc);
  } catch (const std::runtime_error &) {
    sink = 2;
  } catch (Local) {
    sink = 3;
  } catch (int) {
    sink = 4;
  } catch (...) {
    sink = 5;
  }
}
