#include "support.h"

#include <unistd.h>

#include <cstring>
#include <exception>

#ifndef __linux__
// Weak, since firmware need not have a console.
extern "C" [[gnu::weak]] int _write(int file, const void* bytes, std::size_t count);
#endif

void stowaway::fatal(const char* line) {
#ifdef __linux__
  [[maybe_unused]] const auto written = write(STDERR_FILENO, line, std::strlen(line));
#else
  if (_write != nullptr) _write(STDERR_FILENO, line, std::strlen(line));
#endif
  std::terminate();
}
