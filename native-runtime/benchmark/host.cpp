// Prints the nanoseconds for a throw in each case, alone and then with two threads throwing at
// once.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <vector>

#include "frames.h"

namespace {

// The median of many short rounds.
double nanoseconds(const Case& each) {
  const int throws = 1500 / each.frames;
  std::vector<double> rounds(101);
  for (double& round : rounds) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < throws; i++) {
      if (each.run() != 1) std::abort();
    }
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    round = time.count() / throws;
  }
  std::sort(rounds.begin(), rounds.end());
  return rounds[rounds.size() / 2];
}

}  // namespace

int main() {
  for (const Case& each : cases) {
    const double alone = nanoseconds(each);
    std::future<double> other = std::async(std::launch::async, nanoseconds, each);
    const double own = nanoseconds(each);
    std::printf("%d %d %.0f %.0f\n", each.frames, each.destructors ? 1 : 0, alone,
                (own + other.get()) / 2);
  }
}
