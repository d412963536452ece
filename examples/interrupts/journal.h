// A resource whose every step has poll points, and a check that none is left open.
#pragma once

#include <stowaway.h>

#include <cstdio>
#include <string>
#include <vector>

struct Journal {
  std::vector<std::string> lines;
};

inline int open_journals;

inline Journal* acquire() {
  Journal* journal = new Journal;
  ++open_journals;
  journal->lines.reserve(1);  // operator new polls, and nobody owns the journal yet.
  return journal;
}

inline void use(Journal* journal) {
  journal->lines.emplace_back(40, 'x');
  stowaway::poll();
}

inline void release(Journal* journal) {
  journal->lines.emplace_back(40, 'z');  // A last line, which allocates.
  delete journal;
  --open_journals;
}

inline int attempt(void (*work)()) {
  try {
    work();
  } catch (const stowaway::Interrupt&) {
    // Being interrupted is no failure. Leaking is.
  }
  std::printf("%d left open\n", open_journals);
  return open_journals;
}
