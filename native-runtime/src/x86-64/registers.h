// x86-64. Register numbers are those of the System V ABI's DWARF mapping.
#pragma once

#include "dwarf/frame_description.h"

namespace stowaway {

constexpr Word stub_bytes = 8;
constexpr Word code_pointer_tag = 0;
constexpr unsigned libgcc_frame_registers = 17;

inline Word strip(Word return_address) { return return_address; }

// Where a frame keeps its return address.
struct Slot {
  Word* address = nullptr;
  Word args_size = 0;  // What the frame has pushed for its call, and a landing pad expects gone.

  void sign_with(bool /*b_key*/, Word /*modifier*/) {}
  [[nodiscard]] static Word sign(Word value) { return value; }
};

// entry.S builds this just under its return address, which is therefore the last column.
struct Registers {
  static constexpr unsigned column_count = 18;
  static constexpr unsigned column_of(Word number) { return number <= 16 ? number + 1 : 0; }

  Word interrupted;
  Word columns[column_count];

  [[nodiscard]] Word value(Word number) const { return columns[column_of(number)]; }
  Word& fp() { return columns[column_of(6)]; }
  Word& sp() { return columns[column_of(7)]; }
  Word& pc() { return columns[column_of(16)]; }
  [[nodiscard]] Word sp() const { return value(7); }
  [[nodiscard]] Word pc() const { return value(16); }

  // A return address is just past its call, but a signal stops before an instruction.
  [[nodiscard]] bool is_interrupted() const { return interrupted != 0; }
  [[nodiscard]] Word call_address() const { return pc() + interrupted - 1; }

  void return_to(Word address) {
    pc() = address;
    interrupted = 0;
  }
  void return_at_once() {
    return_to(load(sp()));
    sp() += sizeof(Word);
  }
  [[nodiscard]] static Word link_register() { return 0; }
  void enter(Word landing_pad, const Slot& slot) {
    pc() = landing_pad;
    sp() += slot.args_size;
  }
};

// glibc's trampoline has an unwind entry, but a program may give the kernel one that has none.
bool is_signal_trampoline(Word pc);
void leave_signal_trampoline(Registers& frame);

}  // namespace stowaway
