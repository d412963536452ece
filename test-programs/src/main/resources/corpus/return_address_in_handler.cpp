// Code that reads the return-address slot itself, without calling the runtime: the builtin, and a
// frame-pointer walk as used by profilers. Both should give the same value inside a catch block.
// flags: -O0 -fno-omit-frame-pointer
// limit: code that reads the slot itself sees the record
// except: arm has no frame records to walk in Thumb code
// except: cortex-m has no frame records to walk in Thumb code
#include <cstdio>
__attribute__((noinline)) void* callers_return_address() {
  void** own_frame = static_cast<void**>(__builtin_frame_address(0));
  return static_cast<void**>(own_frame[0])[1];
}
__attribute__((noinline)) void run() {
  void* volatile builtin = __builtin_return_address(0);
  void* volatile walked = callers_return_address();
  try { throw 1; } catch (int) {
    std::printf("builtin unchanged: %d\n", builtin == __builtin_return_address(0));
    std::printf("frame-pointer walk unchanged: %d\n", walked == callers_return_address());
  }
}
int main() { run(); std::puts("done"); }
