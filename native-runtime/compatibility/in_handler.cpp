// Stops under two handlers of one frame, for a debugger's backtrace.
#include <csignal>

[[gnu::noipa]] void handle() {
  try {
    throw 1;
  } catch (int) {
    try {
      throw 2;
    } catch (int) {
      std::raise(SIGTRAP);
    }
  }
}

int main() { handle(); }
