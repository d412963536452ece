// What only Linux has. The first argument chooses the part.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string_view>
#include <thread>

thread_local int mine = 1;
volatile long turns[2];
volatile int signals;

void arrived(int id) { std::printf("thread %d arrived\n", id); }

// The order of the lines shows where each slice ended.
void worker(int id) {
  mine = 100 + id;
  arrived(id);
  for (int i = 0; i < 40000; i++) {
    turns[id]++;
    if (i % 8000 == 0) std::printf("%d sees %ld\n", id, turns[1 - id]);
  }
}

void on_signal(int) { signals = signals + 1; }

void done() {}

void uncaught(int local) { throw local; }

int main(int, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::string_view part = argv[1];
  if (part == "threads") {
    std::thread first(worker, 0), second(worker, 1);
    first.join();
    second.join();
  } else if (part == "signals") {
    std::signal(SIGUSR1, on_signal);
    std::raise(SIGUSR1);
    std::raise(SIGUSR1);
    done();
    std::printf("%d signals\n", signals);
    uncaught(42);
  } else if (part == "spin") {
    for (;;) turns[0]++;
  } else if (part == "files") {
    char line[40];
    std::FILE* log = std::fopen(argv[2], "a");
    while (std::fgets(line, sizeof line, stdin)) {
      std::fputs(line, log);
      std::fflush(log);
      std::printf("read %s", line);
      done();
    }
  } else if (part == "deadlock") {
    pause();
  }
}
