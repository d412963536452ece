// A shared library whose initialiser and finaliser, called by the loader, throw and catch.
#include <cstdio>
namespace {
void survive(const char* when) { try { throw when; } catch (const char* text) { std::puts(text); } }
struct Eager { Eager() { survive("library starts"); } ~Eager() { survive("library ends"); } } eager;
}
extern "C" int library_answer() { return 42; }
