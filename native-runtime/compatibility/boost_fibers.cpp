// Two Boost fibers yield inside their handlers, and then rethrow.
#include <boost/fiber/all.hpp>
#include <cstdio>
#include <stdexcept>

void work(const char* name) {
  try {
    try {
      throw std::runtime_error(name);
    } catch (...) {
      boost::this_fiber::yield();
      throw;
    }
  } catch (const std::exception& error) {
    std::printf("%s got %s\n", name, error.what());
  }
}

int main() {
  boost::fibers::fiber a(work, "A");
  boost::fibers::fiber b(work, "B");
  a.join();
  b.join();
}
