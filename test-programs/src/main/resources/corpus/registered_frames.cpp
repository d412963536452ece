// An exception passes through generated code, whose table has been given to __register_frame. Once
// the table is deregistered, the same throw finds no handler.
// isa: arm64 x86-64
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <sys/mman.h>
extern "C" void __register_frame(void*);
extern "C" void __deregister_frame(void*);
extern "C" const void* _Unwind_Find_FDE(void*, void**);
#if defined(__x86_64__)
const unsigned char code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};  // push rax; call rdi; pop rax; ret
#define COMMON 1, 0x78, 16, 1, 0, 0x0c, 7, 8, 0x90, 1, 0, 0
#define ROWS 0x41, 0x0e, 16, 0, 0, 0, 0
#else
const unsigned code[] = {0xf81f0ffe, 0xd63f0000, 0xf84107fe, 0xd65f03c0};  // push x30; blr x0; pop x30; ret
#define COMMON 4, 0x78, 30, 1, 0, 0x0c, 31, 0, 0, 0, 0, 0
#define ROWS 0x41, 0x0e, 16, 0x9e, 2, 0, 0
#endif
struct {
  unsigned char cie[24] = {20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, COMMON};
  std::uint32_t length = 28, cie_pointer = 28;
  void* start;
  std::uint64_t size = sizeof code;
  unsigned char rows[8] = {0, ROWS};
  std::uint32_t end = 0;
} table;
int main() {
  char* page = static_cast<char*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memcpy(page, code, sizeof code);
  __builtin___clear_cache(page, page + sizeof code);
  table.start = page;
  auto generated = reinterpret_cast<void (*)(void (*)())>(page);
  // libgcc takes a list of entries and libunwind one FDE, so this suits both.
  __register_frame(&table.length);
  void* bases[3];
  std::printf("found: %d\n", _Unwind_Find_FDE(page + 1, bases) == &table.length && bases[2] == page);
  try { generated([] { throw 1; }); } catch (int) { std::puts("caught"); }
  __deregister_frame(&table.length);
  std::set_terminate([] { std::puts("terminate"); std::fflush(stdout); std::_Exit(3); });
  try { generated([] { throw 2; }); } catch (int) { std::puts("caught again"); }
}
