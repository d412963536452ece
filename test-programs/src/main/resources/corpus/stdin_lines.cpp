// Standard input decides what is thrown, and the last exception decides the exit status.
#include <cstdio>
struct EndOfInput { int lines; };
__attribute__((noinline)) int read_number(int lines) {
  char line[80];
  int number;
  if (!std::fgets(line, sizeof line, stdin)) throw EndOfInput{lines};
  if (std::sscanf(line, "%d", &number) != 1) throw line[0];
  return number;
}
int main() try {
  for (int lines = 0;; lines++) {
    try { std::printf("number %d\n", read_number(lines)); }
    catch (char first) { std::printf("no number starts with %c\n", first); }
  }
} catch (EndOfInput end) { return end.lines; }
