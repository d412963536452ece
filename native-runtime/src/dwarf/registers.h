// The registers of a frame, as columns of a DWARF unwind table. The ISA's header numbers them.
#pragma once

#include "dwarf/frame_description.h"

namespace stowaway {

// entry.S knows this layout. On x86-64 the last column is the entry point's own return address.
struct Registers {
  Word interrupted;
  Word columns[column_count];

  [[nodiscard]] Word value(Word number) const {
#ifdef __aarch64__
    if (number == vg) return vector_granules();
#endif
    return columns[column_of(number)];
  }
  Word& fp() { return columns[fp_column]; }
  Word& sp() { return columns[sp_column]; }
  Word& pc() { return columns[column_count - 1]; }
  [[nodiscard]] Word fp() const { return columns[fp_column]; }
  [[nodiscard]] Word sp() const { return columns[sp_column]; }
  [[nodiscard]] Word pc() const { return columns[column_count - 1]; }

  // A return address is just past its call, but a signal stops before an instruction.
  [[nodiscard]] bool is_interrupted() const { return interrupted != 0; }
  [[nodiscard]] Word call_address() const { return pc() + interrupted - 1; }

  void return_to(Word address) {
    pc() = strip(address);
    interrupted = 0;
  }
  void enter(Word landing_pad, const Slot& slot) {
    pc() = landing_pad;
    sp() += slot.args_size;
  }
};

// A signal handler returns to code that may have no unwind entry. signal_frame.cpp knows it.
bool is_signal_trampoline(Word pc);
void leave_signal_trampoline(Registers& frame);

}  // namespace stowaway
