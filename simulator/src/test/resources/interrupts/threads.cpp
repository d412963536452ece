// Work for any thread finds one, a yield is obeyed, and each thread notices tracing for itself.
#include <semaphore.h>
#include <stowaway.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

using namespace stowaway;

sem_t done;
std::atomic<int> stage;

void report(void*) {
  std::printf("the call ran on thread %d\n", this_thread());
  sem_post(&done);
}

int main() {
  sem_init(&done, 0, 0);
  // The poster cannot take its own call, and no thread runs once it waits.
  std::thread idle([] { sem_wait(&done); });
  usleep(1000);
  {
    Mask mask;
    post(report, nullptr, raising);
    idle.join();
  }

  // The poster ends without a poll.
  std::thread([] { post(report); }).detach();
  sem_wait(&done);

  std::thread other([] {
    while (stage == 0) {}
    bool before = tracing();
    poll();
    std::printf("other: tracing %d, after a poll %d\n", before, tracing());
    stage = 2;
  });
  set_tracing(true);
  stage = 1;
  while (stage == 1) {}
  bool before = tracing();
  request_yield(this_thread());
  poll();
  std::printf("main: tracing %d, after a poll %d\n", before, tracing());
  set_tracing(false);
  other.join();
}
