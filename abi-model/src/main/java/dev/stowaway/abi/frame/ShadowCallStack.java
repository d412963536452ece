package dev.stowaway.abi.frame;

import dev.stowaway.abi.isa.Isa;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Clang's {@code -fsanitize=shadow-call-stack}. A function saves its return address twice, and
 * returns by the copy on a second stack, which a reserved register points just past.
 */
public final class ShadowCallStack {
  private static final int X18 = 18;

  private ShadowCallStack() {}

  /** The DWARF number of that register, on an ISA that has one. */
  public static OptionalInt register(Isa isa) {
    return isa == Isa.ARM64 ? OptionalInt.of(X18) : OptionalInt.empty();
  }

  /** The same description, with the return address in the copy that the function returns by. */
  public static FrameDescription follow(Isa isa, FrameDescription frame) {
    UnwindRow row = frame.row();
    OptionalInt register = register(isa);
    if (register.isEmpty()
        || !(row.rule(register.getAsInt()) instanceof RegisterRule.ValExpression popped)) {
      return frame;
    }
    // The caller's value of the register is the address of the word that this frame has pushed.
    Map<Integer, RegisterRule> rules = new HashMap<>(row.rules());
    rules.put(row.returnAddressColumn(), new RegisterRule.Expression(popped.expression()));
    return frame.withRow(
        new UnwindRow(
            row.range(),
            row.cfa(),
            rules,
            row.returnAddressColumn(),
            SigningKey.NONE,
            row.argsSize()));
  }
}
