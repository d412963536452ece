#include "support.h"

#include <unistd.h>

#include <exception>

#ifndef __linux__
// Weak, since firmware need not have a console.
extern "C" [[gnu::weak]] int _write(int file, const void* bytes, std::size_t count) noexcept;
#endif

namespace stowaway {
namespace {

[[gnu::noinline]] void print(const char* text) {
#ifdef __linux__
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text, __builtin_strlen(text));
#else
  for (; _write != nullptr && *text != 0; text++) _write(STDERR_FILENO, text, 1);
#endif
}

}  // namespace

void fatal(const char* message) noexcept {
  print("stowaway: ");
  print(message);
  print("\n");
  // The terminate handler may fail in the same way.
  static const char* last;
  if (load_relaxed(last) == message) __builtin_abort();
  store_relaxed(last, message);
  std::terminate();
}

}  // namespace stowaway
