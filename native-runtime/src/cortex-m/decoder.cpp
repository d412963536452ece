// The Thumb instructions that move the stack or the program counter (ARMv7-M Architecture Reference
// Manual, chapter A5).
#include "path.h"

namespace stowaway {
namespace {

constexpr Word fp = 7, sp = 13, lr = 14, pc = 15;
constexpr Word max_prologue_distance = 1 << 16;

Word halfword(Word pointer) { return *pointer_to<std::uint16_t>(pointer & ~code_pointer_tag); }
Word length_of(Word first) { return first >= 0xe800 ? 4 : 2; }
bool is_bl(Word first, Word second) { return first >> 11 == 0x1e && (second & 0xd000) == 0xd000; }
bool is_blx(Word code) { return (code & 0xff87) == 0x4780; }

// The registers that an instruction pushes, or 0.
Word pushed_by(Word first, Word second) {
  if (first >> 9 == 0xb4 >> 1) return (first & 0xff) | field(first, 8, 1) << lr;
  if (first == 0xf84d && (second & 0x0fff) == 0x0d04)
    return 1 << (second >> 12);  // str rt, [sp, #-4]!
  return first == 0xe92d ? second : 0;
}

// ARMv6-M saves r8 to r11 with a second push, and may move one of them to lr just before.
bool saves_link_register(Word pushed, [[maybe_unused]] Word address) {
#if __ARM_ARCH_ISA_THUMB == 1
  for (Word at = address - 2; address - at <= 32 && is_code(at); at -= 2) {
    if ((halfword(at) & 0xffe7) == 0x46c6) return false;
  }
#endif
  return pushed >> lr == 1;
}

Flow pop(Path& path, Word mask) {
  Word& top = path.registers.sp();
  for (unsigned number = 0; number <= pc; number++) {
    if (field(mask, number, 1) == 0) continue;
    if (number == fp) path.registers.fp() = path.read(top);
    if (number >= lr) path.load_return_address(top);
    top += sizeof(Word);
  }
  return mask >> pc != 0 ? Flow::returns : Flow::next;
}

// Only the frame pointer, or the stack pointer itself, can be trusted to give either of the two.
[[gnu::noinline]] Flow add(Path& path, Word to, Word from, Word amount) {
  Registers& registers = path.registers;
  if (from != sp && from != fp) return to == sp ? path.lose_sp() : Flow::next;
  const Word value = (from == sp ? registers.sp() : registers.fp()) + amount;
  if (to == sp) registers.sp() = value;
  if (to == fp) registers.fp() = value;
  return Flow::next;
}

Flow execute_narrow(Path& path, Word code) {
  Registers& registers = path.registers;
  const Word ahead = registers.pc() + 2;
  const Word high_to = (code & 7) | field(code, 7, 1) << 3;
  switch (code >> 8) {
    case 0x37: return add(path, fp, fp, code & 0xff);
    case 0x44:  // add rd, rm
      if (high_to == sp && path.constant != 0) return add(path, sp, sp, path.constant);
      return high_to == sp || high_to == pc ? Flow::lost : Flow::next;
    case 0x46: return high_to == pc ? Flow::jump : add(path, high_to, field(code, 3, 4), 0);
    case 0x47: return is_blx(code) ? Flow::call : code == 0x4770 ? Flow::returns : Flow::jump;
#if __ARM_ARCH_ISA_THUMB == 1
    case 0x20 ... 0x27: path.constant = 0; return Flow::next;  // movs, which lsls may follow
    case 0x48 ... 0x4f:                                        // ldr from the constants
      path.constant = *pointer_to((ahead & ~3) + (code & 0xff) * 4);
      return Flow::next;
#endif
    case 0xaf: return add(path, fp, sp, (code & 0xff) * 4);
    case 0xb0: return add(path, sp, sp, (code & 0x7f) * ((code & 0x80) != 0 ? -4 : 4));
    case 0xbc:
    case 0xbd: return pop(path, (code & 0xff) | field(code, 8, 1) << pc);
    case 0xde: return Flow::dead_end;  // udf
    default: break;
  }
  if (code >> 8 == 0xbf && (code & 0x0f) != 0) {  // it: a path takes the whole block or none of it.
    path.target = registers.pc();
    for (Word mask = code; (mask & 0x0f) != 0; mask <<= 1) {
      path.target += length_of(halfword(path.target));
    }
  } else if ((code & 0xf500) == 0xb100) {  // cbz, cbnz
    path.target = ahead + (field(code, 9, 1) << 6 | field(code, 3, 5) << 1);
  } else if (code >= 0xd000 && code < 0xde00) {  // b<cond>
    path.target = ahead + sign_extend(code, 8) * 2;
  } else if (code >= 0xe000) {  // b
    path.target = ahead + sign_extend(code, 11) * 2;
    return Flow::jump;
  } else {
    return Flow::next;
  }
  return Flow::branch;
}

// An operation with an immediate: 12 plain bits, or 8 that are rotated (section A5.3.2).
Flow execute_immediate(Path& path, Word first, Word second) {
  Word value = field(first, 10, 1) << 11 | field(second, 12, 3) << 8 | (second & 0xff);
  if ((first & 0x200) == 0 && value >= 0x400)
    value = (0x80 | (value & 0x7f)) << (32 - (value >> 7));
  const Word operation = field(first, 5, 5);
  const bool subtracts = operation == 0x0d || operation == 0x15;
  const bool adds = operation == 0x08 || operation == 0x10;
  return add(path, field(second, 8, 4), adds || subtracts ? first & 0x0f : 0,
             subtracts ? -value : value);
}

Flow execute_branch(Path& path, Word first, Word second) {
  const Word sign = field(first, 10, 1);
  const Word j1 = field(second, 13, 1);
  const Word j2 = field(second, 11, 1);
  const bool conditional = field(second, 12, 1) == 0;
  if (conditional && field(first, 7, 3) == 7) return Flow::next;  // Barriers and special registers.
  const Word high =
      conditional ? -sign << 8 | j2 << 7 | j1 << 6 | (first & 0x3f)
                  : -sign << 12 | (j1 ^ sign ^ 1) << 11 | (j2 ^ sign ^ 1) << 10 | (first & 0x3ff);
  path.target = path.registers.pc() + (high << 12 | field(second, 0, 11) << 1);
  return conditional ? Flow::branch : Flow::jump;
}

Flow execute_wide(Path& path, Word first, Word second) {
  Registers& registers = path.registers;
  if (is_bl(first, second)) return Flow::call;
  if (first >> 11 == 0x1e && second >> 15 != 0) return execute_branch(path, first, second);
  if (first >> 11 == 0x1e) return execute_immediate(path, first, second);
  if (first == 0xe8bd) return pop(path, second);
  if (first == 0xf85d && (second & 0x0fff) == 0x0b04) return pop(path, 1 << (second >> 12));
  if (first >> 4 == 0xe8d && second >> 5 == 0xf000 >> 5) return Flow::jump;     // tbb, tbh
  if ((first & 0xff70) == 0xf850 && second >> 12 == pc) return Flow::jump;      // ldr pc
  if (first >> 9 == 0xea >> 1 && field(second, 8, 4) == sp) return Flow::lost;  // add sp, rm
  const Word vector_bytes = field(second, 9, 3) == 5 ? (second & 0xff) * 4 : 0;
  if ((first & 0xffbf) == 0xecbd) registers.sp() += vector_bytes;  // vpop
  if ((first & 0xffbf) == 0xed2d) registers.sp() -= vector_bytes;  // vpush
  return Flow::next;
}

}  // namespace

Flow execute(Path& path) {
  Word& position = path.registers.pc();
  const Word first = halfword(position);
  const Word second = halfword(position + 2);
  Word pushed = pushed_by(first, second);
  Word& top = path.registers.sp();
  if (saves_link_register(pushed, position) &&
      path.store_return_address(top - sizeof(Word)) != Flow::next) {
    return Flow::dead_end;
  }
  position += length_of(first);
  path.target = 0;
  if (pushed == 0) {
    return length_of(first) == 2 ? execute_narrow(path, first) : execute_wide(path, first, second);
  }
  for (unsigned number = lr; number <= lr; number--) {
    if (field(pushed, number, 1) == 0) continue;
    top -= sizeof(Word);
    if (number == fp) path.store_fp(top);
  }
  return Flow::next;
}

// The nearest push of the link register. Just before it, a function may make room for arguments.
Word prologue_before(Word address) {
  for (Word at = address - 2; address - at < max_prologue_distance && is_code(at); at -= 2) {
    if (!saves_link_register(pushed_by(halfword(at), halfword(at + 2)), at)) continue;
    if (halfword(at - 2) >> 8 == 0xe9) continue;  // The second half of an ldrd or strd of r11.
    for (Word room = at - 2; at - room <= 6; room -= 2) {
      if (halfword(room) - 0xb408 < 8 || halfword(room) - 0xb081 < 4) return room;  // push, sub
    }
    return at;
  }
  return ~Word{0};  // Flash may begin at 0.
}

bool follows_call(Word return_address) {
  if ((return_address & code_pointer_tag) == 0 || !is_code(return_address - 4)) return false;
  const Word last = halfword(return_address - 2);
  return is_blx(last) || is_bl(halfword(return_address - 4), last);
}

}  // namespace stowaway
