// The part of <pthread.h> that lessons may use.
#pragma once

using pthread_t = struct Thread*;

extern "C" {
int pthread_create(pthread_t* thread, decltype(nullptr) attributes, void* (*body)(void*),
                   void* argument) noexcept;
int pthread_join(pthread_t thread, void** result);
}
