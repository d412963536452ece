// A Boost.Context fiber starts with no exception, even inside a handler, and keeps its own.
#include <boost/context/fiber.hpp>
#include <cstdio>
#include <exception>
using boost::context::fiber;
int main() {
  try { throw 1; } catch (int) {
    fiber other{[](fiber&& back) {
      std::printf("new fiber: %d\n", bool(std::current_exception()));
      try { throw 2; } catch (int) {
        back = std::move(back).resume();
        try { throw; } catch (int value) { std::printf("fiber: %d\n", value); }
      }
      return std::move(back);
    }};
    other = std::move(other).resume();
    try { throw; } catch (int value) { std::printf("main: %d\n", value); }
    other = std::move(other).resume();
  }
}
