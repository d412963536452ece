// More tasks than there are records are deleted inside a handler, as their stack is given to the next.
// isa: cortex-m
#include <cstdio>
#include <tasks.h>
int handled;
void deleted_in_handler() {
  try { throw 1; } catch (int value) {
    handled += value;
    tasks::detail::running->body = nullptr;
    tasks::yield();
  }
}
int main() {
  for (int i = 0; i < 300; i++) {
    tasks::spawn(deleted_in_handler);
    tasks::spawn(deleted_in_handler);
    tasks::run();
  }
  std::printf("%d handled\n", handled);
}
