// The A64 instructions that move the stack or the program counter (Arm Architecture Reference
// Manual for A-profile, chapter C4).
#include "path.h"

namespace stowaway {
namespace {

constexpr unsigned fp = 29, lr = 30, sp = 31;

bool is_call(Word code) {
  return (code & 0xfc000000) == 0x94000000 || (code & 0xfeff0000) == 0xd63f0000;  // bl, blr
}

// One register of a load or a store.
Flow transfer(Path& path, bool loads, Word number, Word address) {
  if (!loads && number == fp) path.store_fp(address);
  if (!loads) return number == lr ? path.store_return_address(address) : Flow::next;
  if (number == lr) path.load_return_address(address);
  if (number >= 19 && number <= fp && !path.builds)
    path.registers.columns[number] = path.read(address);
  return Flow::next;
}

// A load or a store with the stack pointer as its base.
Flow access_stack(Path& path, Word code) {
  const bool pair = (code & 0x38000000) == 0x28000000;
  const bool vector = field(code, 26, 1) != 0;
  const bool loads = field(code, 22, 1) != 0;
  const Word size = field(code, 30, 2);
  Word offset = field(code, 10, 12) * 8;
  Word indexing = 0;  // 1 moves the base after the access, and 3 before.
  if (pair) {
    offset = sign_extend(field(code, 15, 7), 7) << (2 + (vector ? size : size / 2));
    indexing = field(code, 23, 2);
  } else if ((code & 0x3b200000) == 0x38000000) {
    offset = sign_extend(field(code, 12, 9), 9);
    indexing = field(code, 10, 2);
  } else if ((code & 0x3b000000) != 0x39000000) {
    return Flow::next;
  }
  const Word address = path.registers.sp() + (indexing == 1 ? 0 : offset);
  if (indexing % 2 == 1) path.registers.sp() += offset;
  if (vector || size != (pair ? 2 : 3)) return Flow::next;
  const Flow first = transfer(path, loads, field(code, 0, 5), address);
  return pair && first == Flow::next ? transfer(path, loads, field(code, 10, 5), address + 8)
                                     : first;
}

Flow compute(Path& path, Word code) {
  const Word to = field(code, 0, 5);
  const Word from = field(code, 5, 5);
  if ((code & 0x0a000000) == 0x08000000 && from == sp) return access_stack(path, code);
  if ((code & 0xffe0ffff) == 0xaa0003fe && field(code, 16, 5) >= 19) {  // mov x30, a saved register
    path.return_address = path.registers.columns[field(code, 16, 5)];
    path.has_return_address = !path.builds;
  }
  // movz to one of the scratch registers that compilers keep for a large frame's size.
  if ((code & 0xffe00000) == 0xd2800000 && to - 12 < 6) path.constant = field(code, 5, 16);
  const Word sign = field(code, 30, 1) != 0 ? -1 : 1;
  if ((code & 0xbf800000) == 0x91000000 && (to == sp || (to == fp && from == sp))) {
    if (from != sp && from != fp) return path.lose_sp();
    const Word amount = field(code, 10, 12) << (12 * field(code, 22, 1));  // add or sub
    path.registers.columns[to] = path.registers.columns[from] + sign * amount;
  } else if (to == sp && (code & 0xbfe00000) == 0x8b200000) {  // The same of a register.
    if (from != sp || field(code, 16, 5) - 12 >= 6 || path.constant == 0) return Flow::lost;
    path.registers.sp() += sign * path.constant;
  } else if (to == sp && (code & 0xff800000) == 0x92000000) {  // The and that aligns a frame.
    return Flow::lost;
  }
  return Flow::next;
}

}  // namespace

Flow execute(Path& path) {
  const Word pc = path.registers.pc();
  const Word code = load<std::uint32_t>(pc);
  path.registers.pc() += 4;
  const auto go = [&](Flow flow, unsigned lowest_bit, unsigned width) {
    path.target = pc + 4 * sign_extend(field(code, lowest_bit, width), width);
    return flow;
  };
  path.target = 0;
  if (is_call(code)) return Flow::call;
  if ((code & 0xfc000000) == 0x14000000) return go(Flow::jump, 0, 26);              // b
  if ((code & 0xff000000) == 0x54000000) return go(Flow::branch, 5, 19);            // b.cond
  if ((code & 0x7e000000) == 0x34000000) return go(Flow::branch, 5, 19);            // cbz, cbnz
  if ((code & 0x7e000000) == 0x36000000) return go(Flow::branch, 5, 14);            // tbz, tbnz
  if ((code & 0xfeff0000) == 0xd61f0000) return Flow::jump;                         // br
  if ((code & 0xffff0000) == 0xd65f0000) return Flow::returns;                      // ret
  if ((code & 0xffe00000) == 0xd4200000 || code >> 16 == 0) return Flow::dead_end;  // brk, udf
  return compute(path, code);
}

// The nearest store of the link register, with the straight code before it that moves the stack.
Word prologue_before(Word address) {
  constexpr Word start_sp = Word{1} << 32;
  Word start = 0;
  for (Word at = address - 4; (start != 0 ? start - at <= 32 : address - at < 1 << 16); at -= 4) {
    if (at % page_bytes == page_bytes - 4 && !is_readable(at)) break;
    Path path{{}, 0, true};
    path.registers.pc() = at;
    path.registers.sp() = start_sp;
    const Flow flow = execute(path);
    if (start == 0 ? path.slot != 0 : path.registers.sp() < start_sp || path.constant != 0) {
      start = at;
    }
    if (start != 0 && flow != Flow::next && flow != Flow::lost) break;
  }
  return start;
}

Word callee_before(Word return_address) {
  const Word code = load<std::uint32_t>(return_address - 4);
  return code >> 26 == 0x94 >> 2 ? return_address - 4 + 4 * sign_extend(code, 26) : 0;
}

bool follows_call(Word return_address) {
  return return_address % 4 == 0 && is_call(load<std::uint32_t>(return_address - 4));
}

}  // namespace stowaway
