// A handler matches a fundamental or enumeration type exactly: no arithmetic conversion applies.
#include <cstdio>
enum Colour { red, green };
template <class T> __attribute__((noinline)) void classify(T value) {
  try { throw value; }
  catch (long) { std::puts("long"); }
  catch (unsigned) { std::puts("unsigned"); }
  catch (const int& number) { std::printf("int %d\n", number); }
  catch (double number) { std::printf("double %.1f\n", number); }
  catch (Colour colour) { std::printf("colour %d\n", colour); }
  catch (const char* text) { std::printf("text %s\n", text); }
  catch (...) { std::puts("something else"); }
}
int main() {
  classify(1); classify(2L); classify(3u); classify(4.5);
  classify(green); classify("five"); classify(6.0f); classify('7');
}
