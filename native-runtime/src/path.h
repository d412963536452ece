// A path through a function's instructions, followed only for its effect on the stack.
#pragma once

#include "frame.h"

namespace stowaway {

enum class Flow : std::uint8_t {
  next,
  call,
  jump,    // To the path's target, or to an unknown place if that is 0.
  branch,  // To the target or to the next instruction.
  returns,
  dead_end,  // A trap, another function's prologue, or a stack pointer that cannot be followed.
};

struct Path {
  Registers registers;
  Word target = 0;
  Word return_address;  // 0 until the path has fetched it.
  Word* slot = nullptr;

  explicit Path(const Registers& start) : registers(start), return_address(start.link_register()) {}

  void load_return_address(Word address) {
    slot = pointer_to(address);
    return_address = *slot;
  }
};

// Carries out one instruction. Each ISA's decoder implements it.
Flow execute(Path& path);

#ifdef __ARM_EABI__
// The nearest instruction before an address that pushes the link register, and its register list.
struct Prologue {
  Word after_push;
  Word pushed;
};
Prologue prologue_before(Word address);
#endif

}  // namespace stowaway
