// The header that precedes a thrown object, as libstdc++ lays it out.
#pragma once

#include "machine.h"

struct alignas(16) ExceptionHeader {
  int references;
  alignas(2 * sizeof(void*)) const void* type;
  void (*destructor)(void*);
  char runtime_fields[128 - 4 * sizeof(void*)];
};
static_assert(sizeof(ExceptionHeader) == 128);

inline constexpr size_t header_size = sizeof(ExceptionHeader);

extern "C" void __cxa_free_exception(void* object) noexcept;
