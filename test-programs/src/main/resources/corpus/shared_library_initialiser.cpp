// A library throws while the loader is still running initialisers, before the program's entry point.
// link: eager
// except: cortex-m has no shared libraries
#include <cstdio>
extern "C" int library_answer();
int main() { std::printf("answer %d\n", library_answer()); }
