// Work that throws nothing and needs no kernel, so that a bare Unicorn can call it too.
#include <algorithm>
#include <cstdio>

unsigned numbers[4096];

extern "C" __attribute__((noipa)) unsigned long compute(long rounds) {
  unsigned long state = 1;
  for (long round = 0; round < rounds; round++) {
    for (unsigned& number : numbers) {
      state = state * 6364136223846793005UL + 1442695040888963407UL;
      number = state >> 33;
    }
    std::make_heap(numbers, numbers + 4096);
    std::sort_heap(numbers, numbers + 4096);
    state += numbers[2048];
  }
  return state;
}

int main() {
  for (long rounds; std::scanf("%ld", &rounds) == 1; std::fflush(stdout)) {
    std::printf("%lu\n", compute(rounds));
  }
}
