// An interrupt arrives just after a file is opened, first without a mask and then with one.
#include <cstdio>
#include <stowaway.h>

struct Stop {};
int open_files;

void open_file() {
  ++open_files;
  stowaway::interrupt(stowaway::this_thread(), [](void*) { throw Stop{}; });  // Bad timing.
  stowaway::poll();  // Any allocation or wait would poll too.
}

struct File {
  File() { open_file(); }
  ~File() { --open_files; }
};

void unmasked() {
  File file;
}

void masked() {
  stowaway::Mask mask;
  File file;
  mask.restore([] { std::puts("using the file"); });
}

void attempt(const char* name, void (*work)()) {
  open_files = 0;
  try { work(); } catch (const Stop&) { std::printf("%s: interrupted\n", name); }
  std::printf("%s: %d left open\n", name, open_files);
}

int main() {
  attempt("unmasked", unmasked);
  attempt("masked", masked);
}
