// Runs a frame's unwinding instructions (EHABI, section 10.3).
#include "frame.h"

namespace stowaway {

// Loads one of d8 to d15 in the processor.
extern "C" void stowaway_load_double(Word number, Word address) noexcept;

namespace {

constexpr Word finish = 0xb0;

// The bytes of each word run from the most significant.
struct Instructions {
  Word position;
  STOWAWAY_INLINE Word next() { return *pointer_to<std::uint8_t>(position++ ^ 3); }
};

STOWAWAY_INLINE Word* pop_under_mask(Word* vsp, Word* saved, Word mask) {
  for (; mask != 0; mask >>= 1, saved++) {
    if ((mask & 1) != 0) *saved = *vsp++;
  }
  return vsp;
}

Word pop_doubles(Word vsp, Word first, Word count, Purpose purpose) {
  for (Word number = first; number < first + count; number++, vsp += 8) {
    if (purpose == Purpose::unwind && number - 8 < 8) stowaway_load_double(number, vsp);
  }
  return vsp;
}

// A copy of what step keeps in registers.
struct Rest {
  Instructions code;
  Word* slot;
};

// What few frames need. An instruction that no Cortex-M has ends the walk.
[[gnu::noinline]] void run_rare(Word opcode, Rest& rest, Registers& frame, Purpose purpose) {
  Instructions& code = rest.code;
  Word& vsp = frame.sp();
  if (opcode >> 6 == 1) {  // 01xxxxxx: vsp -= (xxxxxx << 2) + 4
    vsp -= (field(opcode, 0, 6) << 2) + 4;
  } else if (opcode >> 4 == 8 && (opcode & 2) == 0) {  // 1000iiii iiiiiiii: pop under a mask
    Word* top = pop_under_mask(pointer_to(vsp), frame.r4_to_r11, code.next()) + (opcode & 1);
    if ((opcode & 4) != 0) rest.slot = top++;
    if ((opcode & 8) != 0) rest.slot = top++;
    vsp = address_of(top);
  } else if (opcode >> 3 == 0xa0 >> 3) {  // 10100nnn: pop r4 to r[4 + nnn]
    vsp = address_of(pop_under_mask(pointer_to(vsp), frame.r4_to_r11, (2 << (opcode & 7)) - 1));
  } else if (opcode >= 0x94 && opcode <= 0x9b) {  // 1001nnnn: vsp = r[nnnn]
    vsp = frame.r(opcode & 0x0f);
  } else if (opcode == 0xb2) {  // vsp += 0x204 + (uleb128 << 2)
    vsp += 0x204;
    for (Word shift = 2, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = code.next();
      vsp += (byte & 0x7f) << shift;
    }
  } else if (opcode == 0xc9) {  // sssscccc: pop d[ssss] to d[ssss + cccc]
    const Word operand = code.next();
    vsp = pop_doubles(vsp, operand >> 4, (operand & 0x0f) + 1, purpose);
  } else if (opcode >> 3 == 0xd0 >> 3) {  // 11010nnn: pop d8 to d[8 + nnn]
    vsp = pop_doubles(vsp, 8, (opcode & 7) + 1, purpose);
  } else {
    rest = {{~Word{0}}, nullptr};
  }
}

}  // namespace

Slot step(Registers& frame, const FrameDescription& description, Purpose purpose) {
  Word* vsp = pointer_to(frame.sp());
  Word* slot = nullptr;
  const Word end = description.lsda;
  Instructions code{description.instructions};
  do {
    const Word opcode = code.next();
    if (opcode - 0xa8 < 8) {  // 10101nnn: pop r4 to r[4 + nnn], and lr
      Word* saved = frame.r4_to_r11;
      Word more = opcode - 0xa8;
      do {
        *saved++ = *vsp++;
      } while (more-- != 0);
      slot = vsp++;
      if (Instructions(code).next() == finish) break;  // It nearly always is.
    } else if (opcode == finish) {
      break;
    } else if (opcode < 0x40) {  // 00xxxxxx: vsp += (xxxxxx << 2) + 4
      vsp += opcode + 1;
    } else if (opcode == 0xb1) {  // 0000iiii: pop r0 to r3 under a mask
      for (Word mask = code.next(); mask != 0; mask &= mask - 1) vsp++;
    } else if (opcode == 0x84) {  // 10000100 iiiiiiii: pop r4 to r11 under a mask, and lr
      vsp = pop_under_mask(vsp, frame.r4_to_r11, code.next());
      slot = vsp++;
    } else {
      Rest rest{code, slot};
      frame.sp() = address_of(vsp);
      if (opcode >= 0xc0) description.saves_doubles = true;
      run_rare(opcode, rest, frame, purpose);
      code = rest.code;
      slot = rest.slot;
      vsp = pointer_to(frame.sp());
    }
  } while (code.position < end);
  frame.sp() = address_of(vsp);
  // A frame that has made a call, and yet has not saved its return address, has lost it.
  frame.pc() = slot != nullptr ? *slot : 0;
  return {slot};
}

}  // namespace stowaway
