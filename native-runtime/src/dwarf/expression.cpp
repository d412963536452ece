// DWARF expressions, as far as call frame information may use them (DWARF 5, sections 2.5
// and 6.4.2).
#include <utility>

#include "byte_reader.h"
#include "isa.h"

namespace stowaway {
namespace {

// DWARF 5, section 7.7.1.
// clang-format off
enum : std::uint8_t {
  DW_OP_addr = 0x03, DW_OP_deref = 0x06,
  DW_OP_const1u = 0x08, DW_OP_const1s, DW_OP_const2u, DW_OP_const2s, DW_OP_const4u, DW_OP_const4s,
  DW_OP_const8u, DW_OP_const8s, DW_OP_constu, DW_OP_consts,
  DW_OP_dup, DW_OP_drop, DW_OP_over, DW_OP_pick, DW_OP_swap, DW_OP_rot,
  DW_OP_abs = 0x19, DW_OP_and, DW_OP_div, DW_OP_minus, DW_OP_mod, DW_OP_mul, DW_OP_neg, DW_OP_not,
  DW_OP_or, DW_OP_plus, DW_OP_plus_uconst, DW_OP_shl, DW_OP_shr, DW_OP_shra, DW_OP_xor,
  DW_OP_bra, DW_OP_eq, DW_OP_ge, DW_OP_gt, DW_OP_le, DW_OP_lt, DW_OP_ne, DW_OP_skip,
  DW_OP_lit0 = 0x30, DW_OP_reg0 = 0x50, DW_OP_breg0 = 0x70,
  DW_OP_regx = 0x90, DW_OP_bregx = 0x92, DW_OP_deref_size = 0x94, DW_OP_nop = 0x96,
};
// clang-format on

// A ring, so that a malformed expression stays inside it.
struct Stack {
  Word values[64];
  unsigned top = 0;

  Word& at(unsigned depth) { return values[(top - depth) % 64]; }
  void push(Word value) { values[++top % 64] = value; }
  Word pop() { return values[top-- % 64]; }
  void swap(unsigned depth) { std::swap(at(depth), at(depth + 1)); }
};

Word binary(std::uint8_t operation, Word left, Word right) {
  const auto signed_left = static_cast<std::intptr_t>(left);
  const auto signed_right = static_cast<std::intptr_t>(right);
  switch (operation) {
    case DW_OP_and: return left & right;
    case DW_OP_div: return signed_left / signed_right;
    case DW_OP_minus: return left - right;
    case DW_OP_mod: return left % right;
    case DW_OP_mul: return left * right;
    case DW_OP_or: return left | right;
    case DW_OP_plus: return left + right;
    case DW_OP_shl: return left << right;
    case DW_OP_shr: return left >> right;
    case DW_OP_shra: return signed_left >> right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_eq: return Word{left == right};
    case DW_OP_ge: return Word{signed_left >= signed_right};
    case DW_OP_gt: return Word{signed_left > signed_right};
    case DW_OP_le: return Word{signed_left <= signed_right};
    case DW_OP_lt: return Word{signed_left < signed_right};
    case DW_OP_ne: return Word{left != right};
    default: fatal("unknown operation in a DWARF expression");
  }
}

void apply(std::uint8_t operation, ByteReader& reader, const Registers& frame, Stack& stack) {
  switch (operation) {
    case DW_OP_lit0 ... DW_OP_lit0 + 31: return stack.push(operation - DW_OP_lit0);
    case DW_OP_reg0 ... DW_OP_reg0 + 31: return stack.push(frame.value(operation - DW_OP_reg0));
    case DW_OP_breg0 ... DW_OP_breg0 + 31:
      return stack.push(frame.value(operation - DW_OP_breg0) + reader.sleb128());
    case DW_OP_regx: return stack.push(frame.value(reader.uleb128()));
    case DW_OP_bregx:
      stack.push(frame.value(reader.uleb128()));
      stack.at(0) += reader.sleb128();
      return;
    case DW_OP_addr:
    case DW_OP_const8u:
    case DW_OP_const8s: return stack.push(reader.read<Word>());
    case DW_OP_const1u: return stack.push(reader.read());
    case DW_OP_const1s: return stack.push(sign_extend(reader.read(), 8));
    case DW_OP_const2u: return stack.push(reader.read<std::uint16_t>());
    case DW_OP_const2s: return stack.push(reader.read<std::int16_t>());
    case DW_OP_const4u: return stack.push(reader.read<std::uint32_t>());
    case DW_OP_const4s: return stack.push(reader.read<std::int32_t>());
    case DW_OP_constu: return stack.push(reader.uleb128());
    case DW_OP_consts: return stack.push(reader.sleb128());
    case DW_OP_dup: return stack.push(stack.at(0));
    case DW_OP_drop: stack.pop(); return;
    case DW_OP_over: return stack.push(stack.at(1));
    case DW_OP_pick: return stack.push(stack.at(reader.read()));
    case DW_OP_swap: return stack.swap(0);
    case DW_OP_rot: stack.swap(0); return stack.swap(1);
    case DW_OP_deref: return stack.push(load(stack.pop()));
    case DW_OP_deref_size: {
      Word value = 0;
      __builtin_memcpy(&value, pointer_to<void>(stack.pop()), 1 + (reader.read() - 1U) % 8);
      return stack.push(value);
    }
    case DW_OP_abs: return stack.push(__builtin_labs(static_cast<long>(stack.pop())));
    case DW_OP_neg: return stack.push(-stack.pop());
    case DW_OP_not: return stack.push(~stack.pop());
    case DW_OP_plus_uconst: return stack.push(stack.pop() + reader.uleb128());
    case DW_OP_skip:
    case DW_OP_bra: {
      const auto distance = reader.read<std::int16_t>();
      if (operation == DW_OP_skip || stack.pop() != 0) reader.position += distance;
      return;
    }
    case DW_OP_nop: return;
    default: {
      const Word right = stack.pop();
      return stack.push(binary(operation, stack.pop(), right));
    }
  }
}

}  // namespace

Word evaluate(Word block, const Registers& frame, Word initial) {
  ByteReader reader{block};
  const Word length = reader.uleb128();
  Stack stack;
  stack.push(initial);
  for (const Word end = reader.position + length; reader.position < end;) {
    apply(reader.read(), reader, frame, stack);
  }
  return stack.pop();
}

}  // namespace stowaway
