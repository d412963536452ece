// Sorts, allocates and throws for as many rounds as its argument says, for gdb to step back from.
#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <vector>

int main(int, char** argv) {
  unsigned seed = 1;
  for (int rounds = std::atoi(argv[1]); rounds > 0; rounds--) {
    std::vector<unsigned> numbers(500);
    for (unsigned& each : numbers) each = seed = seed * 1664525 + 1013904223;
    std::sort(numbers.begin(), numbers.end());
    try {
      numbers.at(numbers[250] | 512);
    } catch (const std::out_of_range&) {
      seed += numbers[0];
    }
  }
}
