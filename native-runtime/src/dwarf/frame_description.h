// A frame description entry (FDE) with its common information entry (CIE), as in the Linux Standard
// Base 5.0, section 10.6.1.
#pragma once

#include "support.h"

namespace stowaway {

struct FrameDescription {
  Word function_start;
  Word personality;
  Word lsda;
  Word initial_instructions, initial_end;
  Word instructions, end;  // 0 for a signal trampoline that is known by its code.
  Word code_alignment;
  std::intptr_t data_alignment;
  unsigned return_address_register;
  std::uint8_t pointer_encoding;
  bool signal_frame;
  bool b_key;

  [[nodiscard]] bool is_signal_frame() const { return signal_frame; }
};

// A DWARF expression. Its block begins with its length, and its stack with the initial value.
struct Registers;
Word evaluate(Word block, const Registers& frame, Word initial);

}  // namespace stowaway
