// Runs call frame instructions up to a frame's address, and applies the row that results (DWARF 5,
// section 6.4).
#include "byte_reader.h"
#include "frame.h"

namespace stowaway {
namespace {

// DWARF 5, section 7.24, and the extensions of GNU and of AArch64.
// clang-format off
enum : std::uint8_t {
  DW_CFA_nop, DW_CFA_set_loc, DW_CFA_advance_loc1, DW_CFA_advance_loc2, DW_CFA_advance_loc4,
  DW_CFA_offset_extended, DW_CFA_restore_extended, DW_CFA_undefined, DW_CFA_same_value,
  DW_CFA_register, DW_CFA_remember_state, DW_CFA_restore_state,
  DW_CFA_def_cfa, DW_CFA_def_cfa_register, DW_CFA_def_cfa_offset, DW_CFA_def_cfa_expression,
  DW_CFA_expression, DW_CFA_offset_extended_sf, DW_CFA_def_cfa_sf, DW_CFA_def_cfa_offset_sf,
  DW_CFA_val_offset, DW_CFA_val_offset_sf, DW_CFA_val_expression,
  DW_CFA_AARCH64_negate_ra_state = 0x2d, DW_CFA_GNU_args_size, DW_CFA_GNU_negative_offset_extended,
  DW_CFA_advance_loc = 0x40, DW_CFA_offset = 0x80, DW_CFA_restore = 0xc0,
};
// clang-format on

enum class Rule : std::uint8_t {
  undefined,
  offset,
  val_offset,
  in_register,
  expression,
  val_expression,
};

struct UnwindRow {
  Word has_rule = 0;  // A bit for each column. The others keep their values.
  Word cfa_register = 0;
  Word cfa_offset = 0;
  Word cfa_expression = 0;
  bool return_address_signed = false;
  Rule rules[column_count];
  Word operands[column_count];
};

class Interpreter {
 public:
  Interpreter(const FrameDescription& description, Word address)
      : description_(description), address_(address), location_(description.function_start) {
    run(description.initial_instructions, description.initial_end);
    initial_.has_rule = row.has_rule;
    for (Word left = row.has_rule; left != 0; left &= left - 1) {
      const unsigned column = __builtin_ctzl(left);
      initial_.rules[column] = row.rules[column];
      initial_.operands[column] = row.operands[column];
    }
    run(description.instructions, description.end);
  }

  UnwindRow row;
  Word args_size = 0;

 private:
  // Returns the position after a DW_CFA_restore_state, or 0 once the row is complete.
  Word run(Word start, Word end) {
    for (ByteReader reader{start}; reader.position < end && location_ <= address_;) {
      const std::uint8_t opcode = reader.read();
      if (opcode >= DW_CFA_restore) {
        restore(opcode - DW_CFA_restore);
      } else if (opcode >= DW_CFA_offset) {
        set(opcode - DW_CFA_offset, Rule::offset, factored(reader.uleb128()));
      } else if (opcode >= DW_CFA_advance_loc) {
        advance(opcode - DW_CFA_advance_loc);
      } else if (opcode == DW_CFA_restore_state) {
        return reader.position;
      } else if (opcode == DW_CFA_remember_state) {
        reader.position = run_remembering(reader.position, end);
        if (reader.position == 0) break;
      } else if (opcode != DW_CFA_nop) {
        run_extended(opcode, reader);
      }
    }
    return 0;
  }

  [[gnu::noinline]] Word run_remembering(Word start, Word end) {
    const UnwindRow remembered = row;
    const Word next = run(start, end);
    if (next != 0) row = remembered;
    return next;
  }

  STOWAWAY_INLINE void run_extended(std::uint8_t opcode, ByteReader& reader) {
    switch (opcode) {
      case DW_CFA_set_loc: location_ = reader.encoded(description_.pointer_encoding); return;
      case DW_CFA_advance_loc1: return advance(reader.read());
      case DW_CFA_advance_loc2: return advance(reader.read<std::uint16_t>());
      case DW_CFA_advance_loc4: return advance(reader.read<std::uint32_t>());
      case DW_CFA_def_cfa_offset: row.cfa_offset = reader.uleb128(); return;
      case DW_CFA_def_cfa_offset_sf: row.cfa_offset = factored(reader.sleb128()); return;
      case DW_CFA_def_cfa_expression: row.cfa_expression = skip_block(reader); return;
      case DW_CFA_GNU_args_size: args_size = reader.uleb128(); return;
      case DW_CFA_AARCH64_negate_ra_state:
        row.return_address_signed = !row.return_address_signed;
        return;
      default: return run_for_register(opcode, reader.uleb128(), reader);
    }
  }

  STOWAWAY_INLINE void run_for_register(std::uint8_t opcode, Word number, ByteReader& reader) {
    switch (opcode) {
      case DW_CFA_def_cfa: return define_cfa(number, reader.uleb128());
      case DW_CFA_def_cfa_sf: return define_cfa(number, factored(reader.sleb128()));
      case DW_CFA_def_cfa_register: return define_cfa(number, row.cfa_offset);
      case DW_CFA_undefined: return set(number, Rule::undefined, 0);
      case DW_CFA_same_value: return clear(number);
      case DW_CFA_restore_extended: return restore(number);
      case DW_CFA_register: return set(number, Rule::in_register, reader.uleb128());
      case DW_CFA_offset_extended: return set(number, Rule::offset, factored(reader.uleb128()));
      case DW_CFA_offset_extended_sf: return set(number, Rule::offset, factored(reader.sleb128()));
      case DW_CFA_GNU_negative_offset_extended:
        return set(number, Rule::offset, -factored(reader.uleb128()));
      case DW_CFA_val_offset: return set(number, Rule::val_offset, factored(reader.uleb128()));
      case DW_CFA_val_offset_sf: return set(number, Rule::val_offset, factored(reader.sleb128()));
      case DW_CFA_expression: return set(number, Rule::expression, skip_block(reader));
      case DW_CFA_val_expression: return set(number, Rule::val_expression, skip_block(reader));
      default: fatal("unknown call frame instruction");
    }
  }

  static Word skip_block(ByteReader& reader) {
    const Word block = reader.position;
    const Word length = reader.uleb128();
    reader.position += length;
    return block;
  }

  [[nodiscard]] Word factored(Word offset) const { return offset * description_.data_alignment; }

  void advance(Word delta) { location_ += delta * description_.code_alignment; }

  void define_cfa(Word number, Word offset) {
    row.cfa_register = number;
    row.cfa_offset = offset;
    row.cfa_expression = 0;
  }

  // Registers that no call preserves share a spare column.
  void set(Word number, Rule rule, Word operand) {
    const unsigned column = column_of(number);
    row.has_rule |= Word{1} << column;
    row.rules[column] = rule;
    row.operands[column] = operand;
  }

  void clear(Word number) { row.has_rule &= ~(Word{1} << column_of(number)); }

  void restore(Word number) {
    const unsigned column = column_of(number);
    if (field(initial_.has_rule, column, 1) == 0) return clear(number);
    set(number, initial_.rules[column], initial_.operands[column]);
  }

  const FrameDescription& description_;
  Word address_;
  Word location_;
  UnwindRow initial_;
};

}  // namespace

Slot step(Registers& frame, const FrameDescription& description, Purpose /*purpose*/) {
  if (description.instructions == 0) {
    leave_signal_trampoline(frame);
    return {};
  }
  const Interpreter interpreter(description, frame.call_address());
  const UnwindRow& row = interpreter.row;
  const Registers callee = frame;
  const Word cfa = row.cfa_expression != 0 ? evaluate(row.cfa_expression, callee, 0)
                                           : callee.value(row.cfa_register) + row.cfa_offset;
  const unsigned return_column = column_of(description.return_address_register);
  Slot slot{nullptr, interpreter.args_size};
  if (row.return_address_signed) slot.sign_with(description.b_key, cfa);

  frame.sp() = cfa;
  for (Word left = row.has_rule; left != 0; left &= left - 1) {
    const unsigned column = __builtin_ctzl(left);
    const Word operand = row.operands[column];
    Word& value = frame.columns[column];
    Word saved_at = 0;
    switch (row.rules[column]) {
      case Rule::offset: saved_at = cfa + operand; break;
      case Rule::expression: saved_at = evaluate(operand, callee, cfa); break;
      case Rule::val_offset: value = cfa + operand; break;
      case Rule::val_expression: value = evaluate(operand, callee, cfa); break;
      case Rule::in_register: value = callee.value(operand); break;
      case Rule::undefined: value = 0; break;
    }
    if (saved_at == 0) continue;
    value = load(saved_at);
    if (column == return_column) slot.address = pointer_to(saved_at);
  }
  // A frame that has made a call, and yet has not saved its return address, has lost it.
  const bool lost = field(row.has_rule, return_column, 1) == 0 && !callee.is_interrupted();
  frame.return_to(lost ? 0 : frame.columns[return_column]);
  frame.interrupted = Word{description.signal_frame};
  return slot;
}

}  // namespace stowaway
