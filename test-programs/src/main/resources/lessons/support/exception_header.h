// The header that precedes a thrown object, as libstdc++ lays it out on 64-bit targets.
#pragma once

#include "machine.h"

struct alignas(16) ExceptionHeader {
  int references;
  alignas(16) const void* type;
  void (*destructor)(void*);
  char runtime_fields[96];
};
static_assert(sizeof(ExceptionHeader) == 128);

inline constexpr size_t header_size = sizeof(ExceptionHeader);

extern "C" void __cxa_free_exception(void* object) noexcept;
