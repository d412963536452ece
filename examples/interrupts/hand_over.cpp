// Every kind of work is posted while two threads poll, mask and wait. Each piece must run once.
#include <semaphore.h>
#include <signal.h>
#include <stowaway.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

struct Stop {};
std::atomic<int> calls, collections, signals_on_main;
sem_t done;

void count(void* counter) {
  ++*static_cast<std::atomic<int>*>(counter);
  sem_post(&done);
}

void note_thread(void*) {
  signals_on_main += stowaway::this_thread() == 1;
  sem_post(&done);
}

void worker() {
  try {
    stowaway::poll();
    {
      stowaway::Mask mask;
      stowaway::post(count, &calls);
      raise(SIGUSR1);
      stowaway::schedule_collection(count, &collections, stowaway::raising);
      stowaway::poll();
    }
    pause();
  } catch (const Stop&) {
    std::puts("the worker was stopped");
  }
}

int main() {
  if (stowaway::this_thread() == 0) return 77;  // Natively nobody would wake the waits below.
  sem_init(&done, 0, 0);
  stowaway::on_signal(SIGUSR1, stowaway::non_raising, note_thread);
  std::thread other(worker);
  stowaway::post(count, &calls);
  raise(SIGUSR1);
  stowaway::poll();
  for (int i = 0; i < 5; i++) sem_wait(&done);
  stowaway::interrupt(2, [](void*) { throw Stop{}; });
  other.join();
  std::printf("%d calls, %d collection, %d signals on the main thread\n", calls.load(),
              collections.load(), signals_on_main.load());
}
