// Fault: the destructor runs twice.
// link-options: --wrap=__cxa_throw
using Destructor = void (*)(void*);
extern "C" [[noreturn]] void __real___cxa_throw(void*, void*, Destructor);
static Destructor destructor;
static void twice(void* object) {
  destructor(object);
  destructor(object);
}
extern "C" void __wrap___cxa_throw(void* object, void* type, Destructor destroy) {
  destructor = destroy;
  __real___cxa_throw(object, type, destroy ? twice : nullptr);
}
