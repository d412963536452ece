// Does one thing, which its argument names, at several stack depths. The simulator reads its
// counters at cost_mark: a depth opens a measurement, and 0 closes it.
#include <cstdlib>
#include <cstring>
#include <exception>
#include <iostream>
#include <pthread.h>

extern "C" [[gnu::noipa]] void cost_mark(long) {}

#define INLINE [[gnu::always_inline]] inline

struct Plain {
  INLINE ~Plain() noexcept = default;
};

struct Guard {
  [[gnu::noipa]] ~Guard() {}
};

// The action runs in the innermost of the frames.
template <void action(), class Local = Plain>
[[gnu::noipa]] void descend(long frames, long depth) {
  [[maybe_unused]] Local local;
  if (frames > 1) {
    descend<action, Local>(frames - 1, depth);
  } else {
    cost_mark(depth);
    action();
    cost_mark(0);
  }
  asm volatile("");  // No tail call.
}

INLINE void fail() { throw 1; }

INLINE void rethrow() {
  try { throw; } catch (int) {}
}

INLINE void ask() { static_cast<void>(std::current_exception()); }

INLINE void log_line() { std::cerr << "x"; }

template <class Local>
[[gnu::noipa]] void catching(long depth) {
  try { descend<fail, Local>(depth, depth); } catch (int) {}
  cost_mark(0);
  asm volatile("");
}

template <void action()>
[[gnu::noipa]] void in_handler(long depth) {
  try { throw 1; } catch (int) { descend<action>(depth, depth); }
  asm volatile("");
}

[[gnu::noipa]] void in_cleanup(long depth) {
  struct Logs {
    long depth;
    ~Logs() { descend<log_line>(depth, depth); }
  };
  try {
    Logs logs{depth};
    throw 1;
  } catch (int) {}
}

void idle(long depth) { descend<log_line>(depth, depth); }

[[gnu::noipa]] void* throw_once(void*) {
  try { throw 1; } catch (int) {}
  return nullptr;
}

void second_thread() {
#ifdef __linux__
  throw_once(nullptr);
  cost_mark(1);
  pthread_t thread;
  pthread_create(&thread, nullptr, throw_once, nullptr);
  pthread_join(thread, nullptr);
  cost_mark(0);
#else
  std::exit(1);  // There are no threads to measure.
#endif
}

const struct {
  const char* name;
  void (*at_depth)(long);
} scenarios[] = {
    {"throw", catching<Plain>},     {"cleanup", catching<Guard>},
    {"rethrow", in_handler<rethrow>}, {"current", in_handler<ask>},
    {"cerr", idle},                 {"cerr-in-handler", in_handler<log_line>},
    {"cerr-in-cleanup", in_cleanup},
};

int main(int, char** argv) {
  if (std::strcmp(argv[1], "second-thread") == 0) {
    second_thread();
  }
  for (const auto& scenario : scenarios) {
    if (std::strcmp(argv[1], scenario.name) == 0) {
      // The first round lets the program's own runtime sort its tables.
      for (long depth : {1, 1, 2, 4, 8, 16, 32, 64}) scenario.at_depth(depth);
    }
  }
}
