// Fault: `throw;` takes the exception of the outermost handler, not the innermost.
// link-options: --wrap=__cxa_begin_catch --wrap=__cxa_rethrow
struct Globals { void* caught; };
extern "C" Globals* __cxa_get_globals() noexcept;
extern "C" void* __real___cxa_begin_catch(void*);
extern "C" [[noreturn]] void __real___cxa_rethrow();
static void* outermost;
extern "C" void* __wrap___cxa_begin_catch(void* header) {
  bool first = !__cxa_get_globals()->caught;
  void* object = __real___cxa_begin_catch(header);
  if (first) outermost = __cxa_get_globals()->caught;
  return object;
}
extern "C" void __wrap___cxa_rethrow() {
  __cxa_get_globals()->caught = outermost;
  __real___cxa_rethrow();
}
