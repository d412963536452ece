package dev.stowaway.programs.generator;

import dev.stowaway.programs.generator.ExceptionType.OfClass;
import dev.stowaway.programs.generator.ExceptionType.Passing;
import dev.stowaway.programs.generator.Statement.Action;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes a random exception program from a seed. */
public final class Generator {
  static final int SLOTS = 2;

  private static final int CLASSES = 6;
  private static final int SCENARIOS = 2;

  /** How many statements with blocks a scenario has. It decides the compile time. */
  private static final int SCENARIO_SIZE = 7;

  /** More than any ISA has callee-saved registers, so that some values are spilled. */
  private static final int MAX_LIVE_VALUES = 12;

  /** Spreads neighbouring seeds, whose first draws would otherwise be alike. */
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  // Random's algorithm is part of its specification, so a seed means the same on every JDK.
  private final Random random;
  private final List<ClassType> classes = new ArrayList<>();
  private int labels;

  private Generator(long seed) {
    random = new Random(seed * GOLDEN_RATIO);
  }

  public static GeneratedProgram generate(long seed) {
    Generator generator = new Generator(seed);
    for (int i = 0; i < CLASSES; i++) {
      generator.addClass();
    }
    List<Statement> body = new ArrayList<>();
    for (int i = 0; i < SCENARIOS; i++) {
      body.add(generator.scenario());
    }
    return new GeneratedProgram(seed, generator.classes, body);
  }

  private void addClass() {
    ClassType type;
    do {
      type = randomClass();
      // libc++abi 19 can match an ambiguous base when a virtual path leads to it once more.
    } while (!type.virtualBases(classes).isEmpty() && type.hasAmbiguousBase(classes));
    classes.add(type);
  }

  private ClassType randomClass() {
    List<ClassType.Base> bases = new ArrayList<>();
    for (int index = classes.size() - 1; index >= 0 && bases.size() < 2; index--) {
      if (percent(50)) {
        boolean isVirtual = percent(45);
        // clang will not destroy a virtual base that a class reaches only through a private one.
        boolean mayBePrivate = !isVirtual && classes.get(index).virtualBases(classes).isEmpty();
        bases.add(new ClassType.Base(index, isVirtual, !mayBePrivate || percent(70)));
      }
    }
    return new ClassType(bases);
  }

  private Statement scenario() {
    Statement attempt =
        statement(
            new Statement.Try(List.of(new ExceptionType.Any())),
            List.of(block(SCENARIO_SIZE, false, true), List.of()));
    return statement(new Statement.Repeat(), List.of(List.of(attempt)));
  }

  /**
   * A block with {@code size} compound statements in it. Only the last statement may jump out of
   * it.
   */
  private List<Statement> block(int size, boolean mayRethrow, boolean shouldThrow) {
    List<Statement> block = new ArrayList<>();
    if (percent(45)) {
      Action action = percent(60) ? new Statement.Probe() : new Statement.Keep(slot());
      block.add(statement(action, List.of()));
    }
    for (int left = size; left > 0; ) {
      int share = percent(65) ? left : 1 + random.nextInt(left);
      left -= share;
      block.add(compound(share - 1, mayRethrow, shouldThrow && left == 0));
    }
    if (percent(shouldThrow ? 90 : 25)) {
      block.add(statement(exit(mayRethrow), List.of()));
    }
    return block;
  }

  private Action exit(boolean mayRethrow) {
    if (mayRethrow && percent(50)) {
      return new Statement.Rethrow();
    }
    if (percent(20)) {
      return percent(80) ? new Statement.RethrowKept(slot()) : new Statement.Return();
    }
    return new Statement.Throw(thrownType());
  }

  private Statement compound(int size, boolean mayRethrow, boolean shouldThrow) {
    int choice = random.nextInt(100);
    if (choice < 42) {
      return tryStatement(size, mayRethrow);
    }
    if (choice < 70) {
      Statement.Call call = new Statement.Call(liveValues(), liveValues());
      // Live values are printed on return, so they test the unwinder only if the frame catches.
      boolean catches = call.integers() + call.doubles() > 0 && size > 0 && percent(60);
      List<Statement> body =
          catches
              ? List.of(tryStatement(size - 1, mayRethrow))
              : block(size, mayRethrow, shouldThrow);
      return statement(call, List.of(body));
    }
    Action action = choice < 93 ? new Statement.Guard() : new Statement.Threads();
    int first = random.nextInt(size + 1);
    return statement(
        action,
        List.of(
            block(first, Statement.mayRethrow(action, 0, mayRethrow), true),
            block(size - first, Statement.mayRethrow(action, 1, mayRethrow), false)));
  }

  private Statement tryStatement(int size, boolean mayRethrow) {
    int inBody = random.nextInt(size + 1);
    List<Statement> body = block(inBody, mayRethrow, true);
    List<List<Statement>> blocks = new ArrayList<>(List.of(body));
    List<ExceptionType> clauses = new ArrayList<>();
    if (percent(50)) {
      clauses.add(clauseNear(thrownBy(body), 60));
      blocks.add(block(0, true, false));
    }
    // The last clause has the large handler, so it should usually match.
    clauses.add(percent(45) ? new ExceptionType.Any() : clauseNear(thrownBy(body), 30));
    blocks.add(block(size - inBody, true, percent(35)));
    return statement(new Statement.Try(clauses), blocks);
  }

  /** One of the types that the block throws. */
  private ExceptionType thrownBy(List<Statement> block) {
    List<ExceptionType> types = new ArrayList<>();
    for (Statement statement : block.stream().flatMap(s -> s.flattened().stream()).toList()) {
      if (statement.action() instanceof Statement.Throw thrown) {
        types.add(thrown.type());
      }
    }
    return types.isEmpty() ? thrownType() : pick(types);
  }

  /** The type or one of its bases, which may well be private or ambiguous. */
  private ExceptionType clauseNear(ExceptionType thrown, int climbPercent) {
    if (!(thrown instanceof OfClass type)) {
      return thrown;
    }
    int index = type.index();
    while (!classes.get(index).bases().isEmpty() && percent(climbPercent)) {
      index = pick(classes.get(index).bases()).index();
    }
    boolean copied = type.passing() == Passing.REFERENCE && percent(30);
    return new OfClass(index, copied ? Passing.VALUE : type.passing());
  }

  private ExceptionType thrownType() {
    if (percent(15)) {
      return new ExceptionType.Int();
    }
    // Later classes have more bases.
    int index = Math.max(random.nextInt(CLASSES), random.nextInt(CLASSES));
    return new OfClass(index, percent(20) ? Passing.POINTER : Passing.REFERENCE);
  }

  /** Often 0, since only a function with no live values can tail-call {@code __cxa_end_catch}. */
  private int liveValues() {
    return percent(55) ? 0 : 1 + random.nextInt(MAX_LIVE_VALUES);
  }

  private int slot() {
    return random.nextInt(SLOTS);
  }

  private Statement statement(Action action, List<List<Statement>> blocks) {
    return new Statement(++labels, action, blocks);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }
}
