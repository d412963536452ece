// One task sleeps in a destructor while its exception is in flight. The toolchain's runtime counts
// that exception for another task too, whose transaction then rolls back for no reason.
// isa: cortex-m
// stock: differs
#include <exception>
#include <rtos.h>
volatile bool flushing, written;
struct Flush { ~Flush() { flushing = true; while (!written) rtos::sleep(3); } };
struct Transaction {
  int before = std::uncaught_exceptions();
  ~Transaction() { rtos::print("%s\n", std::uncaught_exceptions() > before ? "roll back" : "commit"); }
};
int main() {
  rtos::spawn([] {
    { Transaction transaction; while (!flushing) rtos::sleep(1); }
    written = true;
  });
  rtos::spawn([] {
    try { Flush flush; throw 7; } catch (int code) { rtos::print("caught %d\n", code); }
  });
  rtos::run();
}
