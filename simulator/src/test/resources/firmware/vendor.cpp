// An image with its own start-up code, for vendor.ld. The reset handler has no unwind entry.
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <exception>

extern "C" {
extern int copy_start[], copy_end[], copy_source[];
void initialise_monitor_handles();
void ResetISR();
void* __dso_handle;
void _fini() {}
void __wrap___cxa_free_exception(void*) { std::puts("freed"); }
}

[[gnu::section(".sdram")]] volatile int external;

// Its destructor is called from a frame of the runtime's, and walks through it.
struct Error {
  ~Error() { std::printf("destroyed, current %d\n", bool(std::current_exception())); }
};

[[gnu::noinline]] void abandon(std::jmp_buf outside) {
  try {
    throw 2;
  } catch (int) {
    std::longjmp(outside, 1);
  }
}

extern "C" [[gnu::used]] void start() {
  for (volatile int *to = copy_start, *from = copy_source; to < copy_end;) *to++ = *from++;
  initialise_monitor_handles();
  std::printf("stack in RAM %d\n", __builtin_frame_address(0) < (void*)0x20020000);
  external = 7;
  try {
    throw 1;
  } catch (int) {
    try {
      throw Error();
    } catch (Error&) {
    }
  }
  // This leaves a record behind, so that the next query walks to the base of the stack.
  static std::jmp_buf outside;
  if (setjmp(outside) == 0) abandon(outside);
  std::printf("main, current %d\n", bool(std::current_exception()));
  std::exit(external);
}

asm(R"(
  .section .text.reset, "ax"
  .global ResetISR
  .type ResetISR, %function
ResetISR:
  .fnstart
  .cantunwind
  bl start
  b .
  .fnend
  .size ResetISR, . - ResetISR
  .section .interrupts, "a"
  .word 0x20020000, ResetISR
  .text
)");
