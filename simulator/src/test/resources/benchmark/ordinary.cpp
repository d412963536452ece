// Work that throws nothing and makes few system calls. Each line of input is KIND COUNT, and is
// answered with a checksum.
#include <algorithm>
#include <cstdio>
#include <future>
#include <map>
#include <sstream>
#include <string>
#include <vector>

static unsigned long state;

static unsigned next() {
  state = state * 6364136223846793005UL + 1442695040888963407UL;
  return state >> 33;
}

// The floor: a chain of dependent loads within one page, with no store and no call.
static unsigned long loads() {
  static unsigned short links[1024];
  for (unsigned i = 0; i < 1024; i++) links[i] = (i * 5 + 1) % 1024;
  unsigned long sum = 0;
  for (unsigned i = 0, at = 0; i < 1000000; i++) sum += at = links[at];
  return sum;
}

static unsigned long sort() {
  std::vector<unsigned> numbers(200000);
  std::generate(numbers.begin(), numbers.end(), next);
  std::sort(numbers.begin(), numbers.end());
  return numbers[numbers.size() / 2];
}

static unsigned long count() {
  std::map<std::string, int> counts;
  for (int i = 0; i < 50000; i++) counts["a key too long to be inline " + std::to_string(next() % 10000)]++;
  return counts.size() + counts.begin()->second;
}

static unsigned long format() {
  std::ostringstream out;
  for (int i = 0; i < 20000; i++) out << next() << ' ' << next() / 1000.0 << '\n';
  return out.str().size();
}

// From the first thread on, Stowaway counts instructions for its time slices.
static unsigned long sort_in_thread() { return std::async(std::launch::async, sort).get(); }

int main() {
  const std::map<std::string, unsigned long (*)()> kinds = {
      {"loads", loads}, {"sort", sort}, {"map", count}, {"format", format},
      {"thread", sort_in_thread}};
  char kind[16];
  for (long rounds; std::scanf("%15s %ld", kind, &rounds) == 2; std::fflush(stdout)) {
    unsigned long sum = state = 0;
    while (rounds-- > 0) sum += kinds.at(kind)();
    std::printf("%lu\n", sum);
  }
}
