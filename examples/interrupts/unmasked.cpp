// Acquire, use and release, with care for exceptions from `use` alone. An interrupt can leak.
#include "journal.h"

void work() {
  Journal* journal = acquire();
  try {
    use(journal);
  } catch (...) {
    release(journal);
    throw;
  }
  release(journal);
}

int main() { return attempt(work); }
