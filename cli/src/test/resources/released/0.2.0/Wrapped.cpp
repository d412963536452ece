// A native proposal with every directive that one can have.
// link-options: --wrap=__cxa_throw
// program-flags: -fno-omit-frame-pointer
// on arm cortex-m: program-flags: -funwind-tables
// flags: -Os -std=c++20
// isa: arm64 x86-64 cortex-m
// except: cortex-m is left out to show how
// compiler: gcc
// library: libstdc++
#include <typeinfo>

extern "C" [[noreturn]] void __real___cxa_throw(void*, std::type_info*, void (*)(void*));

extern "C" void __wrap___cxa_throw(void* object, std::type_info* type, void (*destroy)(void*)) {
  __real___cxa_throw(object, type, destroy);
}
