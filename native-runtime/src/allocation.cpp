// Memory for exception objects. Both functions are weak, so a program can bring its own pair, which
// must leave 128 bytes before each object.
#include <cxxabi.h>

#include "bitmap.h"
#include "config.h"
#include "exception_header.h"

namespace stowaway {
namespace {

struct alignas(ExceptionHeader) Block {
  char bytes[STOWAWAY_BLOCK_BYTES];
};
constexpr std::size_t block_count = STOWAWAY_POOL_BYTES / sizeof(Block);
static_assert(block_count * sizeof(Block) > sizeof(ExceptionHeader),
              "STOWAWAY_POOL_BYTES must have room for an exception and its header of 128 bytes");

Block pool[block_count];
Bitmap<block_count> blocks_in_use;

}  // namespace
}  // namespace stowaway

using namespace stowaway;

[[gnu::weak]] void* abi::__cxa_allocate_exception(std::size_t size) noexcept {
  const std::size_t bytes = sizeof(ExceptionHeader) + size;
  const std::size_t blocks = (bytes + sizeof(Block) - 1) / sizeof(Block);
  const std::size_t first = blocks_in_use.take(blocks);
  if (first != blocks_in_use.none) {
    auto* header = reinterpret_cast<ExceptionHeader*>(&pool[first]);
    header->pool_blocks = blocks;
    return header->object();
  }
#if STOWAWAY_HEAP
  auto* header = static_cast<ExceptionHeader*>(__builtin_malloc(bytes));
  if (header == nullptr) fatal("no memory for an exception, in the pool or the heap");
  return header->object();
#else
  fatal(blocks > word_bits ? "exception too large; raise STOWAWAY_BLOCK_BYTES"
                           : "no room for an exception; raise STOWAWAY_POOL_BYTES");
#endif
}

[[gnu::weak]] void abi::__cxa_free_exception(void* object) noexcept {
  ExceptionHeader& header = ExceptionHeader::of_object(object);
  const Word offset = address_of(&header) - address_of(pool);
#if STOWAWAY_HEAP
  if (offset >= sizeof pool) return __builtin_free(&header);
#endif
  blocks_in_use.give_back(offset / sizeof(Block), header.pool_blocks);
}
