// An interrupt comes while a task is in a handler, and a more urgent one while the first is in its
// own. Each throws and catches, and leaves the exception of the code below it alone.
// isa: cortex-m
#include <rtos.h>
template <typename Action>
void in_handler(const char* name, Action action) {
  try {
    try { throw name; } catch (const char*) { action(); throw; }
  } catch (const char* thrown) { rtos::print("the %s rethrows its own: %d\n", name, thrown == name); }
}
extern "C" void Interrupt4_Handler() { in_handler("urgent interrupt", [] { rtos::raise_interrupt(3); }); }
extern "C" void Interrupt3_Handler() {
  static int calls;
  if (calls++ == 0) in_handler("first interrupt", [] { rtos::raise_interrupt(4); });
  else try { throw "tail-chained"; } catch (const char* text) { rtos::print("%s\n", text); }
}
int main() {
  rtos::enable_interrupt(3, 0x80);
  rtos::enable_interrupt(4, 0x40);
  rtos::spawn([] { in_handler("task", [] { rtos::raise_interrupt(3); }); });
  rtos::run();
}
