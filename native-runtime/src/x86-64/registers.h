// x86-64. Register numbers are those of the System V ABI's DWARF mapping.
#pragma once

#include "support.h"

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

// Registers that no call preserves share the first column.
constexpr unsigned column_of(Word number) { return number <= 16 ? number + 1 : 0; }
constexpr unsigned column_count = 18, fp_column = column_of(6), sp_column = column_of(7);

}  // namespace stowaway

#include "dwarf/registers.h"
