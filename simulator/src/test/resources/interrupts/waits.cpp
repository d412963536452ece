// Waits are poll points that leave glibc in order, and fail inside a non-preemptible mask.
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stowaway.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

using namespace std::chrono;

struct Stop {};
void stop(void*) { throw Stop{}; }

sem_t semaphore;
std::mutex mutex;
std::condition_variable condition;
int ends[2];
pthread_t sleeper;
std::atomic<int> waiter;

void interrupted(const char* name, void (*wait)()) {
  std::thread thread([=] {
    waiter = stowaway::this_thread();
    try {
      wait();
      std::printf("%s returned\n", name);
    } catch (const Stop&) {
      std::printf("%s was stopped\n", name);
    }
    pthread_exit(nullptr);  // This runs whatever is left on glibc's list of cleanups.
  });
  usleep(100000);
  stowaway::interrupt(waiter, stop);
  thread.join();
}

void non_preemptible() {
  static std::atomic<bool> finished;
  static std::atomic<long> turns;
  std::thread spinner([] {
    std::lock_guard<std::mutex> lock(mutex);
    while (!finished) ++turns;
  });
  {
    stowaway::Mask mask;
    while (turns == 0) {}
    std::puts("the tick comes inside a mask");
  }
  {
    stowaway::NonPreemptibleMask mask;
    long before = turns;
    for (volatile int i = 0; i < 300000; i = i + 1) {}
    char byte;
    std::printf("sem_wait fails: %d\n", sem_wait(&semaphore) == -1 && errno == ETIMEDOUT);
    std::printf("read fails: %d\n", read(ends[0], &byte, 1) == -1 && errno == ETIMEDOUT);
    std::printf("usleep fails: %d\n", usleep(1000) == -1 && errno == ETIMEDOUT);
    std::printf("join fails: %d\n", pthread_join(spinner.native_handle(), nullptr) == ETIMEDOUT);
    std::printf("lock fails: %d\n", pthread_mutex_lock(mutex.native_handle()) == EBUSY);
    sched_yield();
    std::printf("turns of the other thread: %ld\n", turns - before);
  }
  finished = true;
  spinner.join();
}

int main() {
  sem_init(&semaphore, 0, 0);
  if (pipe(ends) != 0) return 1;
  interrupted("sleep", [] { std::this_thread::sleep_for(seconds(5)); });
  interrupted("sem_wait", [] { sem_wait(&semaphore); });
  interrupted("read", [] { char byte; std::printf("%d", static_cast<int>(read(ends[0], &byte, 1))); });
  interrupted("condition", [] {
    std::unique_lock<std::mutex> lock(mutex);
    condition.wait(lock, [] { return false; });
  });
  std::printf("the mutex is free: %d\n", std::unique_lock<std::mutex>(mutex, std::try_to_lock).owns_lock());
  condition.~condition_variable();  // This would wait for a waiter that had not signed off.
  new (&condition) std::condition_variable;

  pthread_create(&sleeper, nullptr, [](void*) -> void* { sleep(1); return nullptr; }, nullptr);
  interrupted("join", [] { pthread_join(sleeper, nullptr); });
  std::printf("a second join gives %d\n", pthread_join(sleeper, nullptr));

  interrupted("masked sleep", [] {
    stowaway::Mask mask;
    std::printf("slept to the end: %d\n", usleep(300000) == 0);
  });

  stowaway::on_signal(SIGALRM, stowaway::non_raising, [](void*) { std::puts("the alarm rang"); });
  alarm(1);
  auto start = steady_clock::now();
  int left = sleep(3);
  std::printf("slept %d s, %d left\n", static_cast<int>(duration_cast<seconds>(steady_clock::now() - start).count()), left);

  non_preemptible();
}
