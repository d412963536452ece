// Threads and semaphores, directly on clone(2) and futex(2). A thread has no TLS.
#include <pthread.h>
#include <semaphore.h>

#include "machine.h"

constexpr int FUTEX_WAIT = 0;
constexpr int FUTEX_WAKE = 1;
constexpr int EAGAIN = 11;

constexpr long CLONE_VM = 0x100, CLONE_FS = 0x200, CLONE_FILES = 0x400, CLONE_SIGHAND = 0x800,
               CLONE_THREAD = 0x10000, CLONE_SYSVSEM = 0x40000,
               CLONE_PARENT_SETTID = 0x100000, CLONE_CHILD_CLEARTID = 0x200000;

struct Thread {
  int id;  // The kernel clears it, and wakes its waiters, when the thread has ended.
  void* (*body)(void*);
  void* argument;
  void* result;
  alignas(16) char stack[65536];
};

constexpr int max_threads = 8;
static Thread threads[max_threads];
static int threads_created;

static void run_thread(Thread* thread) {
  thread->result = thread->body(thread->argument);
}

int pthread_create(pthread_t* handle, decltype(nullptr), void* (*body)(void*),
                   void* argument) noexcept {
  int index = __atomic_fetch_add(&threads_created, 1, __ATOMIC_RELAXED);
  if (index >= max_threads) {
    return EAGAIN;
  }
  Thread* thread = *handle = &threads[index];
  thread->body = body;
  thread->argument = argument;
  long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
               CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  char* stack_top = thread->stack + sizeof thread->stack;
  long result = sys_clone(flags, stack_top, &thread->id, run_thread, thread);
  return result < 0 ? -result : 0;
}

int pthread_join(pthread_t thread, void** result) {
  while (int id = __atomic_load_n(&thread->id, __ATOMIC_ACQUIRE)) {
    sys_futex(&thread->id, FUTEX_WAIT, id, nullptr);
  }
  if (result != nullptr) {
    *result = thread->result;
  }
  return 0;
}

int sem_init(sem_t* semaphore, int, unsigned count) noexcept {
  semaphore->count = count;
  return 0;
}

int sem_post(sem_t* semaphore) noexcept {
  __atomic_fetch_add(&semaphore->count, 1, __ATOMIC_RELEASE);
  sys_futex(&semaphore->count, FUTEX_WAKE, 1, nullptr);
  return 0;
}

int sem_wait(sem_t* semaphore) {
  for (;;) {
    int count = __atomic_load_n(&semaphore->count, __ATOMIC_RELAXED);
    if (count == 0) {
      sys_futex(&semaphore->count, FUTEX_WAIT, 0, nullptr);
    } else if (__atomic_compare_exchange_n(&semaphore->count, &count, count - 1, false,
                                           __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
      return 0;
    }
  }
}
