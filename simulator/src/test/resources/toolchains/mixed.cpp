// The C++ half of mixed.rs.
#include <cstdio>
#include <exception>
namespace {
void say(const char* text, int number) { std::printf("%s %d\n", text, number); std::fflush(stdout); }
struct Noisy { ~Noisy() { say("C++ cleanup, uncaught", std::uncaught_exceptions()); } };
}
extern "C" void through_cxx(void (*callback)()) { Noisy noisy; callback(); }
extern "C" void cxx_throw() { throw 7; }
extern "C" void cxx_catch(void (*callback)()) {
  try { through_cxx(callback); } catch (int value) { say("C++ caught", value); }
}
