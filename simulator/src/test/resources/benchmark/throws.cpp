// Does the work that each line of input asks for, and answers with a line when it is done:
//   SHAPE DEPTH PERCENT THREADS COUNT
// SHAPE is t (throw through distinct functions), r (return through them) or d (throw through one
// recursive function). PERCENT of the frames have a destructor.
#include <cstdio>
#include <thread>
#include <vector>

struct Error {
  int code;
};

volatile int sink;
volatile bool throwing;

struct Guard {
  ~Guard() { sink = 1; }
};

// The empty statement after each call keeps it from being a tail call, and stores nothing.
template <int Depth, int Percent>
__attribute__((noipa)) void descend() {
  auto next = []() __attribute__((always_inline)) {
    if constexpr (Depth > 1) {
      descend<Depth - 1, Percent>();
    } else if (throwing) {
      throw Error{Depth};
    }
    asm volatile("");
  };
  if constexpr (Depth * Percent / 100 > (Depth - 1) * Percent / 100) {
    Guard guard;
    next();
  } else {
    next();
  }
}

int recursion_depth;

__attribute__((noipa)) void recurse(int depth) {
  if (depth > 1) {
    recurse(depth - 1);
  } else if (throwing) {
    throw Error{depth};
  }
  asm volatile("");
}

using Work = void (*)();

template <int... Depths>
Work choose(int depth, int percent) {
  Work found = nullptr;
  auto offer = [&](int d, int p, Work work) { found = d == depth && p == percent ? work : found; };
  (offer(Depths, 0, descend<Depths, 0>), ...);
  (offer(Depths, 25, descend<Depths, 25>), ...);
  (offer(Depths, 50, descend<Depths, 50>), ...);
  (offer(Depths, 100, descend<Depths, 100>), ...);
  return found;
}

__attribute__((noipa)) long repeat(Work work, long count) {
  long caught = 0;
  for (long i = 0; i < count; i++) {
    try {
      work();
    } catch (const Error& error) {
      caught += error.code;
    }
  }
  return caught;
}

int main() {
  char shape;
  int depth, percent, threads;
  long count;
  while (std::scanf(" %c %d %d %d %ld", &shape, &depth, &percent, &threads, &count) == 5) {
    throwing = shape != 'r';
    recursion_depth = depth;
    Work work = shape == 'd' ? [] { recurse(recursion_depth); }
                             : choose<1, 5, 15, 35, 50>(depth, percent);
    std::vector<long> caught(threads);
    std::vector<std::thread> others;
    for (int i = 1; i < threads; i++) {
      others.emplace_back([&, i] { caught[i] = repeat(work, count); });
    }
    long total = repeat(work, count);
    for (std::thread& other : others) other.join();
    for (long each : caught) total += each;
    std::printf("%ld\n", total);
    std::fflush(stdout);
  }
}
