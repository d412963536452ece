// Loads the plug-in, into a namespace of its own if there is an argument.
#include <cstdio>
#include <dlfcn.h>
#include <exception>
void own_work() {
  try { std::rethrow_exception(std::make_exception_ptr(2)); } catch (int) { std::puts("host"); }
  std::fflush(stdout);
}
int main(int argc, char**) {
  void* plugin = dlmopen(argc > 1 ? LM_ID_NEWLM : LM_ID_BASE, "libplugin.so", RTLD_NOW);
  own_work();
  reinterpret_cast<void (*)(void (*)())>(dlsym(plugin, "work"))(own_work);
  reinterpret_cast<void (*)()>(dlsym(plugin, "give_up"))();
}
