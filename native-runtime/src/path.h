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
  dead_end,  // A trap, or another function's code.
  lost,      // The stack pointer cannot be followed.
};

// A path either takes a real frame down, from the place where it waits, or builds a frame from its
// function's start. The addresses in a frame that it builds are right only relative to each other.
struct Path {
  Registers registers;
  Word floor;  // The real frame's stack pointer.
  bool builds = false;
  bool has_return_address = false;
  bool passed_call = false;  // If that never returns, the path has left its function.
  Word return_address = 0;
  Word slot = 0;      // Where the return address was loaded from, or stored.
  Word saved_fp = 0;  // Where the caller's frame pointer was stored.
  Word target = 0;
  Word constant = 0;  // The last that was put in a register, which may size a large frame.

  // A word of the real frame, or 0.
  [[nodiscard]] Word read(Word address) const;

  void load_return_address(Word address) {
    if (builds) return;
    slot = address;
    return_address = read(address);
    has_return_address = true;
  }

  // Only a prologue does this, so a path that meets another has left its function.
  Flow store_return_address(Word address) {
    if (!builds || slot != 0) return Flow::dead_end;
    slot = address;
    return Flow::next;
  }

  void store_fp(Word address) {
    if (saved_fp == 0) saved_fp = address;
  }

  // Whether the frame pointer is sure to be one, since it points at its caller's, under the slot.
  [[nodiscard]] bool has_frame_pointer() const {
    return registers.fp() == saved_fp && saved_fp + sizeof(Word) == slot;
  }

  // The stack pointer is set from some other register. Without a frame pointer, that is a switch.
  Flow lose_sp() { return builds && registers.fp() == 0 ? Flow::dead_end : Flow::lost; }
};

// Each ISA's decoder implements these.

// Carries out one instruction.
Flow execute(Path& path);

// The nearest place before an address where a frame may begin to be built, or else no code.
Word prologue_before(Word address);

// The function that was called just before a return address, or 0 if the call is not direct. Only
// Linux needs it.
Word callee_before(Word return_address);

}  // namespace stowaway
