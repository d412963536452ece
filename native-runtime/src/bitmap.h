// Hands out runs of adjacent units without a lock, so any thread, signal handler or interrupt can
// allocate at any time.
#pragma once

#include "support.h"

namespace stowaway {

template <std::size_t units>
class Bitmap {
 public:
  static constexpr std::size_t none = units;

  // The first unit of the run, or none. A run lies within one word of the bitmap.
  std::size_t take(std::size_t count) {
    if (count > word_bits) return none;
    std::size_t group = first_group();
    for (std::size_t tried = 0; tried < group_count; tried++, group = (group + 1) % group_count) {
      const std::size_t first = group * word_bits;
      const std::size_t size = units - first < word_bits ? units - first : word_bits;
      Word& shared = groups_[group].used;
      Word used = load_relaxed(shared);
      for (std::size_t bit = 0; bit + count <= size;) {
        const Word run = ones(count) << bit;
        if ((used & run) != 0) {
          bit++;
        } else if (compare_exchange(shared, used, used | run)) {
          return first + bit;
        }
      }
    }
    return none;
  }

  void give_back(std::size_t first, std::size_t count) {
    add_fetch(word_of(first), -(ones(count) << (first % word_bits)));
  }

  [[nodiscard]] std::size_t count() const {
    std::size_t sum = 0;
    for (const Group& group : groups_) sum += __builtin_popcountl(load_relaxed(group.used));
    return sum;
  }

  // Whether a unit in use passes the test. Other threads' units come and go meanwhile.
  template <class Test>
  [[nodiscard]] bool any(Test test) const {
    for (std::size_t group = 0; group < group_count; group++) {
      std::size_t unit = group * word_bits;
      for (Word used = load_relaxed(groups_[group].used); used != 0; used >>= 1, unit++) {
        if ((used & 1) != 0 && test(unit)) return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t group_count = (units + word_bits - 1) / word_bits;

  Word& word_of(std::size_t unit) { return groups_[group_count == 1 ? 0 : unit / word_bits].used; }

  static Word ones(std::size_t count) { return ~Word{0} >> (word_bits - count); }

#ifdef __linux__
  // Stacks begin their search at different cache lines, so that threads seldom share one.
  static constexpr std::size_t group_alignment = 64;
  static std::size_t first_group() {
    constexpr Word golden_ratio = 0x9e3779b97f4a7c15;
    const char on_stack = 0;
    return ((address_of(&on_stack) >> 16) * golden_ratio >> 40) % group_count;
  }
#else
  static constexpr std::size_t group_alignment = alignof(Word);
  static std::size_t first_group() { return 0; }
#endif

  struct alignas(group_alignment) Group {
    Word used;
  };
  Group groups_[group_count];
};

}  // namespace stowaway
