// exit() inside a handler runs the atexit functions with the exception still current.
#include <cstdio>
#include <cstdlib>
int main() {
  std::atexit([] { try { throw; } catch (int value) { std::printf("at exit: %d\n", value); } });
  try { throw 7; } catch (int value) { std::exit(value); }
}
