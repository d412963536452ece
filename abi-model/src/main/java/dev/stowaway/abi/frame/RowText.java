package dev.stowaway.abi.frame;

import dev.stowaway.abi.isa.Isa;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Prints unwind rules for people. Square brackets mean "the word in memory at". */
public final class RowText {
  private RowText() {}

  /** A whole row, such as {@code CFA=sp+32, x29=[CFA-32], x30=[CFA-24]}. */
  public static String of(Isa isa, UnwindRow row) {
    StringJoiner text = new StringJoiner(", ").add("CFA=" + of(isa, row.cfa()));
    new TreeMap<>(row.rules())
        .forEach(
            (register, rule) -> text.add(isa.registers().name(register) + "=" + of(isa, rule)));
    if (row.signedWith() != SigningKey.NONE) {
      text.add("signed with key " + row.signedWith());
    }
    if (row.argsSize() != 0) {
      text.add("args_size=" + row.argsSize());
    }
    return text.toString();
  }

  /** The value of the CFA, such as {@code sp+32}. */
  public static String of(Isa isa, CfaRule rule) {
    return rule instanceof CfaRule.RegisterOffset base
        ? sum(isa.registers().name(base.register()), base.offset())
        : ((CfaRule.Expression) rule).expression().toString();
  }

  /** The caller's value of a register, such as {@code [CFA-24]}. */
  public static String of(Isa isa, RegisterRule rule) {
    if (rule instanceof RegisterRule.Offset saved) {
      return "[" + sum("CFA", saved.offset()) + "]";
    } else if (rule instanceof RegisterRule.ValOffset value) {
      return sum("CFA", value.offset());
    } else if (rule instanceof RegisterRule.Register other) {
      return isa.registers().name(other.register());
    } else if (rule instanceof RegisterRule.Expression saved) {
      return "[" + saved.expression() + "]";
    } else if (rule instanceof RegisterRule.ValExpression value) {
      return value.expression().toString();
    }
    return rule instanceof RegisterRule.Undefined ? "undefined" : "same";
  }

  /** A base with a signed offset, which is left out if it is 0. */
  public static String sum(String base, long offset) {
    return offset == 0 ? base : base + (offset > 0 ? "+" : "") + offset;
  }
}
