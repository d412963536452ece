package dev.stowaway.abi.cfi;

import dev.stowaway.abi.Spelling;
import dev.stowaway.abi.frame.RowText;
import dev.stowaway.abi.isa.Isa;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Prints an expression as a formula, such as {@code [rbp-8]}. One that jumps or shuffles its stack
 * has no formula, and is printed as its operations.
 */
final class ExpressionText {
  /** Part of a formula. A compound one needs parentheses to be an operand. */
  private record Term(String text, boolean compound) {
    String operand() {
      return compound ? "(" + text + ")" : text;
    }
  }

  private ExpressionText() {}

  static String of(Isa isa, List<ExpressionOperation> operations) {
    return formula(isa, operations)
        .orElseGet(
            () ->
                operations.stream()
                    .map(operation -> mnemonic(isa, operation))
                    .collect(Collectors.joining("; ", "{", "}")));
  }

  private static Optional<String> formula(Isa isa, List<ExpressionOperation> operations) {
    Deque<Term> stack = new ArrayDeque<>(List.of(new Term("CFA", false)));
    for (ExpressionOperation operation : operations) {
      if (operation instanceof ExpressionOperation.Constant) {
        stack.push(new Term(mnemonic(isa, operation), false));
      } else if (operation instanceof ExpressionOperation.RegisterOffset base) {
        stack.push(new Term(mnemonic(isa, operation), base.offset() != 0));
      } else if (operation instanceof ExpressionOperation.Deref deref
          && deref.size() == isa.wordSize()) {
        stack.push(new Term("[" + stack.pop().text() + "]", false));
      } else if (operation instanceof ExpressionOperation.PlusConstant plus) {
        stack.push(new Term(RowText.sum(stack.pop().operand(), plus.value()), true));
      } else if (operation instanceof ExpressionOperation.Binary binary && stack.size() > 1) {
        String right = stack.pop().operand();
        stack.push(new Term(stack.pop().operand() + binary.symbol + right, true));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(stack.pop().text());
  }

  private static String mnemonic(Isa isa, ExpressionOperation operation) {
    if (operation instanceof ExpressionOperation.Constant constant) {
      return Long.toString(constant.value());
    } else if (operation instanceof ExpressionOperation.RegisterOffset base) {
      return RowText.sum(isa.registers().name(base.register()), base.offset());
    } else if (operation instanceof ExpressionOperation.Pick pick) {
      return "pick " + pick.depth();
    } else if (operation instanceof ExpressionOperation.Sink sink) {
      return sink.depth() == 1 ? "swap" : "rot";
    } else if (operation instanceof ExpressionOperation.Deref deref) {
      return "deref " + deref.size();
    } else if (operation instanceof ExpressionOperation.PlusConstant plus) {
      return "plus " + plus.value();
    } else if (operation instanceof ExpressionOperation.Jump jump) {
      return (jump.conditional() ? "bra to #" : "skip to #") + jump.target();
    } else if (operation instanceof Enum<?> named) {
      return Spelling.words(named);
    }
    return operation instanceof ExpressionOperation.Drop ? "drop" : "nop";
  }
}
