package dev.stowaway.simulator.check;

import dev.stowaway.emulator.machine.Machine;
import dev.stowaway.emulator.machine.WarmStart;
import dev.stowaway.programs.compile.CompileException;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.support.text.Text;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one program. They share its binary, and what has been decoded and translated of it.
 */
final class Row implements AutoCloseable {
  private static final SchemeChoice STOCK = SchemeChoice.builtin(SchemeChoice.STOCK, Map.of());
  private static final int COMPILER_LINES = 12;

  private final Subject subject;
  private final Conditions conditions;
  private final WarmStart warm = new WarmStart();
  private @Nullable Program plain;
  private @Nullable CompileException refusal;
  private @Nullable Trial stock;

  Row(Subject subject, Conditions conditions) {
    this.subject = subject;
    this.conditions = conditions;
  }

  /** Compiles and runs what a scheme's own run needs first, and returns that run, not yet made. */
  Supplier<Result> prepare(SchemeChoice scheme) {
    // A runtime that does not compile is bad input, and would spoil every row.
    scheme.runtime().ifPresent(runtime -> subject.buildFromSource().ifPresent(runtime::prepare));
    try {
      Program program =
          scheme.runtime().isPresent()
              ? subject.locate(conditions.limits(), scheme.runtime())
              : plain();
      if (scheme.isOwnRuntime() && subject.expectation().isEmpty()) {
        return conditions.shadowStack() ? runStock(conditions)::result : stock()::result;
      }
      Basis basis = subject.expectation().map(Oracle::of).map(Basis::of).orElseGet(this::byStock);
      // The Java schemes all intercept the same functions, as a warm start requires.
      boolean cold = scheme.runsInGuest() || conditions.shadowStack();
      Machine.Loader loader = cold ? Machine::load : warm;
      return () -> Trial.run(loader, subject, program, scheme, conditions, basis).result();
    } catch (CompileException e) {
      return () -> Result.without(subject, scheme, Verdict.INCONCLUSIVE, firstLines(e));
    }
  }

  @Override
  public void close() {
    warm.close();
  }

  private Program plain() {
    if (refusal != null) {
      throw refusal;
    }
    try {
      plain = plain == null ? subject.locate(conditions.limits(), Optional.empty()) : plain;
      return plain;
    } catch (CompileException e) {
      refusal = e;
      throw e;
    }
  }

  private Trial stock() {
    if (stock == null) {
      // A library with no support for shadow stacks still gives the right output without one.
      stock = runStock(conditions.withShadowStack(false));
    }
    return stock;
  }

  private Trial runStock(Conditions under) {
    return Trial.run(Machine::load, subject, plain(), STOCK, under, Basis.INVARIANTS);
  }

  private Basis byStock() {
    try {
      return Basis.of(stock());
    } catch (CompileException e) {
      return Basis.invariantsAlone("the program does not link without the native runtime");
    }
  }

  private static String firstLines(CompileException e) {
    return String.valueOf(e.getMessage())
        .lines()
        .limit(COMPILER_LINES)
        .map(Text::safe)
        .collect(Collectors.joining("\n"));
  }
}
