// Exception objects come from a fixed pool. It has no lock, so any thread or handler may use it.
#include <exception>

#include "exception_header.h"

constexpr int block_count = 16;
constexpr size_t block_size = 256;

alignas(ExceptionHeader) static char exception_pool[block_count][block_size];
static int block_in_use[block_count];

extern "C" void* __cxa_allocate_exception(size_t size) noexcept {
  if (size > block_size - header_size) {
    std::terminate();
  }
  for (int block = 0; block < block_count; block++) {
    if (!__atomic_exchange_n(&block_in_use[block], 1, __ATOMIC_ACQUIRE)) {
      for (size_t i = 0; i < header_size; i++) {
        exception_pool[block][i] = 0;
      }
      return exception_pool[block] + header_size;
    }
  }
  std::terminate();
}

extern "C" void __cxa_free_exception(void* object) noexcept {
  size_t block = (static_cast<char*>(object) - exception_pool[0]) / block_size;
  __atomic_store_n(&block_in_use[block], 0, __ATOMIC_RELEASE);
}
