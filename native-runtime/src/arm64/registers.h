// ARM64. Register numbers are those of "DWARF for the Arm 64-bit Architecture".
#pragma once

#include "support.h"

namespace stowaway {

constexpr Word stub_bytes = 16;
constexpr Word code_pointer_tag = 0;
constexpr unsigned libgcc_frame_registers = 97;

// The pointer authentication instructions here are hints, which older processors pass over.
inline Word strip(Word return_address) {
  register Word x30 asm("x30") = return_address;
  asm("hint 7  // xpaclri" : "+r"(x30));
  return x30;
}

// Where a frame keeps its return address.
struct Slot {
  enum class Key : std::uint8_t { none, a, b };

  Word* address = nullptr;
  Word args_size = 0;  // What the frame has pushed for its call, and a landing pad expects gone.
  Word modifier = 0;
  Key key = Key::none;

  void sign_with(bool b_key, Word cfa) {
    key = b_key ? Key::b : Key::a;
    modifier = cfa;
  }

  // Signs a value as the frame has signed its return address, so that its epilogue accepts it.
  [[nodiscard]] Word sign(Word value) const {
    register Word x17 asm("x17") = value;
    register Word x16 asm("x16") = modifier;
    if (key == Key::a) asm("hint 8  // pacia1716" : "+r"(x17) : "r"(x16));
    if (key == Key::b) asm("hint 10  // pacib1716" : "+r"(x17) : "r"(x16));
    return x17;
  }
};

// x0 to x30, sp, d8 to d15, a spare, and the program counter.
constexpr unsigned column_of(Word number) {
  return number < 32 ? number : number - 72 < 8 ? number - 40 : 40;
}
constexpr unsigned column_count = 42, fp_column = 29, sp_column = 31;

// Frames that hold SVE vectors are measured in the units of this register.
constexpr Word vg = 46;
inline Word vector_granules() {
  register Word x0 asm("x0");
  asm volatile(".inst 0x04e0e3e0  // cntd x0" : "=r"(x0));
  return x0;
}

}  // namespace stowaway

#include "dwarf/registers.h"
