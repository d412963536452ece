// Fault: the first handler to end destroys the exception, though it may have been rethrown.
// link-options: --wrap=__cxa_throw --wrap=__cxa_end_catch
using Destructor = void (*)(void*);
extern "C" [[noreturn]] void __real___cxa_throw(void*, void*, Destructor);
extern "C" void __real___cxa_end_catch();
static void* pending;
static Destructor destructor;
extern "C" void __wrap___cxa_throw(void* object, void* type, Destructor destroy) {
  pending = object;
  destructor = destroy;
  __real___cxa_throw(object, type, nullptr);
}
extern "C" void __wrap___cxa_end_catch() {
  if (pending && destructor) destructor(pending);
  pending = nullptr;
  __real___cxa_end_catch();
}
