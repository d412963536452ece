// Cortex-M, with the tables of the "Exception Handling ABI for the Arm Architecture" (EHABI).
#pragma once

#include "support.h"

namespace stowaway {

constexpr Word stub_bytes = 4;
constexpr Word code_pointer_tag = 1;  // The Thumb bit.

// An interrupt handler returns to such a value, so a walk ends there and sees only its exceptions.
constexpr Word lowest_exc_return = 0xff000000;

inline Word strip(Word return_address) { return return_address; }

// Where a frame keeps its return address.
struct Slot {
  Word* address = nullptr;

  [[nodiscard]] static Word sign(Word value) { return value; }
};

// What entry.S pushes. d8 to d15 stay in the processor, since the runtime never uses them.
struct Registers {
  Word r4_to_r11[8];
  Word stack_pointer;
  Word program_counter;

  Word& r(unsigned number) { return r4_to_r11[number - 4]; }
  Word& fp() { return r(7); }
  Word& sp() { return stack_pointer; }
  Word& pc() { return program_counter; }
  [[nodiscard]] Word fp() const { return r4_to_r11[7 - 4]; }
  [[nodiscard]] Word sp() const { return stack_pointer; }
  [[nodiscard]] Word pc() const { return program_counter; }

  [[nodiscard]] static bool is_interrupted() { return false; }
  [[nodiscard]] Word call_address() const { return pc() - 2; }

  void return_to(Word address) { pc() = address; }
  void enter(Word landing_pad, const Slot& /*slot*/) { pc() = landing_pad | code_pointer_tag; }
};

struct FrameDescription {
  Word function_start;
  Word personality;  // 0 for the compact models, whose frames have no landing pad.
  Word lsda;         // Also the end of the instructions.
  Word instructions;
  mutable bool saves_doubles;  // Set by a step, and otherwise left as it is.

  [[nodiscard]] static bool is_signal_frame() { return false; }
};

}  // namespace stowaway
