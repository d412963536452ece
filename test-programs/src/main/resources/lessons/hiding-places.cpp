// Three handlers, each of which spoils one other place to hide the exception pointer.
// flags: -fomit-frame-pointer
#include <cstdio>

int destroyed;
struct Error { ~Error() { destroyed++; } };

[[gnu::noinline]] void fail() { throw Error{}; }

[[gnu::noinline]] void use_stack() {
  volatile long scratch[32];
  for (volatile long& word : scratch) word = 0;
}

[[gnu::noinline]] void calls_a_function() {
  try { fail(); } catch (const Error&) {
    use_stack();
    std::puts("used the stack below the handler");
  }
}

// The stack holds arguments from the seventh on x86-64, and from the ninth on ARM64.
[[gnu::noinline]] void has_stack_arguments(int, int, int, int, int, int, int g, int, int i) {
  try { fail(); } catch (const Error&) {
    std::printf("the arguments are still %d and %d\n", g, i);
  }
}

int failures;
[[gnu::noinline]] void saves_no_register() {
  try { fail(); } catch (const Error&) { failures++; }
}

int main() {
  calls_a_function();
  has_stack_arguments(1, 2, 3, 4, 5, 6, 7, 8, 9);
  saves_no_register();
  std::printf("counted %d failure, destroyed %d of 3 errors\n", failures, destroyed);
}
