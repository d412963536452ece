// A library is loaded inside a handler, throws, is unloaded, and then does it all again. The
// program hides its type_info, so the two copies of it match by name and not by address.
// dlopen: relay
// flags: -fvisibility=hidden
// library: libstdc++
// except: cortex-m has no shared libraries
#include <cstdio>
#include <dlfcn.h>
struct Error { int code; };
void use_library(int code) {
  void* library = dlopen("librelay.so", RTLD_NOW);
  if (!library) { std::puts(dlerror()); return; }
  reinterpret_cast<void (*)()>(dlsym(library, "library_inspect"))();
  try { reinterpret_cast<void (*)(int)>(dlsym(library, "library_throw"))(code); }
  catch (Error& error) { std::printf("main caught %d\n", error.code); }
  dlclose(library);
}
int main() {
  try { throw Error{1}; } catch (...) { use_library(2); use_library(3); }
}
