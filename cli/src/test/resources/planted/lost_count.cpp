// Fault: a rethrown exception is not counted as in flight.
// link-options: --wrap=__cxa_rethrow
struct Globals { void* caught; unsigned uncaught; };
extern "C" Globals* __cxa_get_globals() noexcept;
extern "C" [[noreturn]] void __real___cxa_rethrow();
extern "C" void __wrap___cxa_rethrow() {
  __cxa_get_globals()->uncaught--;
  __real___cxa_rethrow();
}
