// Formatted output. A short line is one write, so the lines of two threads do not mix.
#include <cstdio>
#include <cstdlib>

#include "machine.h"

namespace {
struct Output {
  char buffer[96];
  size_t buffered = 0;
  int total = 0;

  void flush() {
    constexpr int standard_output = 1;
    sys_write(standard_output, buffer, buffered);
    buffered = 0;
  }

  void put(char c) {
    if (buffered == sizeof buffer) {
      flush();
    }
    buffer[buffered++] = c;
    total++;
  }

  void put_digits(unsigned number) {
    if (number >= 10) {
      put_digits(number / 10);
    }
    put('0' + number % 10);
  }
};
}

int printf(const char* format, ...) {
  Output output;
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  for (; *format != '\0'; format++) {
    if (*format != '%') {
      output.put(*format);
    } else if (*++format == 'c') {
      output.put(__builtin_va_arg(arguments, int));
    } else if (*format == 's') {
      for (const char* text = __builtin_va_arg(arguments, const char*); *text != '\0'; text++) {
        output.put(*text);
      }
    } else if (*format == 'd') {
      int number = __builtin_va_arg(arguments, int);
      if (number < 0) {
        output.put('-');
      }
      output.put_digits(number < 0 ? 0u - number : number);
    } else {
      abort();
    }
  }
  __builtin_va_end(arguments);
  output.flush();
  return output.total;
}

int puts(const char* text) {
  return printf("%s\n", text);
}
