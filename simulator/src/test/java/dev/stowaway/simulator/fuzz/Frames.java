package dev.stowaway.simulator.fuzz;

import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.FrameExpression;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.frame.UnwindRow;
import dev.stowaway.abi.isa.Isa;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongFunction;

/** Uses unwind rows as a walk and {@code tables} do. */
final class Frames {
  private static final int MAX_ROWS = 8;
  private static final long CFA = 0x7000;

  private Frames() {}

  /** The rows from an address on, whichever kind of table describes them. */
  static void rows(
      Isa isa, LongFunction<Optional<FrameDescription>> table, long first, Judge judge) {
    long address = first;
    for (int i = 0; i < MAX_ROWS; i++) {
      Optional<FrameDescription> frame = table.apply(address);
      if (frame.isEmpty()) {
        return;
      }
      use(isa, frame.get().row(), judge);
      address = frame.get().row().range().end();
      if (!frame.get().function().contains(address)) {
        return;
      }
    }
  }

  private static void use(Isa isa, UnwindRow row, Judge judge) {
    Judge.printable(RowText.of(isa, row));
    if (row.cfa() instanceof CfaRule.Expression cfa) {
      evaluate(cfa.expression(), OptionalLong.empty(), judge);
    }
    for (RegisterRule rule : row.rules().values()) {
      if (rule instanceof RegisterRule.Expression saved) {
        evaluate(saved.expression(), OptionalLong.of(CFA), judge);
      } else if (rule instanceof RegisterRule.ValExpression value) {
        evaluate(value.expression(), OptionalLong.of(CFA), judge);
      }
    }
  }

  private static void evaluate(FrameExpression expression, OptionalLong cfa, Judge judge) {
    judge.attempt(
        () -> expression.evaluate(register -> CFA * register, (address, size) -> ~address, cfa));
  }
}
