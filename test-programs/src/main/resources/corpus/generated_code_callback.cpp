// A handler calls through machine code generated at run time. The return address into that code is
// outside the program image and has no unwind entry.
// except: cortex-m has no mmap
#include <cstdio>
#include <cstring>
#include <exception>
#include <sys/mman.h>
#if defined(__x86_64__)
const unsigned char code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};  // push rax; call rdi; pop rax; ret
#elif defined(__aarch64__)
const unsigned code[] = {0xf81f0ffe, 0xd63f0000, 0xf84107fe, 0xd65f03c0};  // push x30; blr x0; pop x30; ret
#elif defined(__arm__)
const unsigned code[] = {0xe92d4010, 0xe12fff30, 0xe8bd8010};  // push {r4, lr}; blx r0; pop {r4, pc}
#endif
void callback() { std::printf("current exception: %d\n", bool(std::current_exception())); }
int main() {
  char* page = static_cast<char*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memcpy(page, code, sizeof code);
  mprotect(page, 4096, PROT_READ | PROT_EXEC);
  __builtin___clear_cache(page, page + sizeof code);
  auto generated = reinterpret_cast<void (*)(void (*)())>(page);
  generated(callback);
  try { throw 1; } catch (int) { generated(callback); }
}
