// The part of <semaphore.h> that lessons may use.
#pragma once

struct sem_t {
  int count;
};

extern "C" {
int sem_init(sem_t* semaphore, int between_processes, unsigned count) noexcept;
int sem_post(sem_t* semaphore) noexcept;
int sem_wait(sem_t* semaphore);
}
