// void* catches any pointer to an object that keeps its qualifiers, but no pointer to a function.
#include <cstdio>
int number;
int* pointer = &number;
void function() {}
template <class T> void attempt(T* thrown) {
  try { throw thrown; }
  catch (void* caught) { std::printf("void*, same %d\n", caught == (void*)thrown); }
  catch (const void* caught) { std::printf("const void*, same %d\n", caught == (void*)thrown); }
  catch (...) { std::puts("neither"); }
}
int main() {
  attempt(&number); attempt<const int>(&number); attempt(&pointer); attempt(&function);
}
