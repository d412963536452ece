package dev.stowaway.abi.cfi;

/** One step of a DWARF expression (DWARF 5, section 2.5.1). */
sealed interface ExpressionOperation {
  // 2.5.1.1 and 2.5.1.2: literals and register values

  record Constant(long value) implements ExpressionOperation {}

  record RegisterOffset(int register, long offset) implements ExpressionOperation {}

  // 2.5.1.3: stack operations

  /** Copies an entry to the top. DW_OP_dup is depth 0, and DW_OP_over is depth 1. */
  record Pick(int depth) implements ExpressionOperation {}

  /** Moves the top entry down. DW_OP_swap is depth 1, and DW_OP_rot is depth 2. */
  record Sink(int depth) implements ExpressionOperation {}

  record Drop() implements ExpressionOperation {}

  record Deref(int size) implements ExpressionOperation {}

  // 2.5.1.4 and 2.5.1.5: arithmetic, logic and control flow

  record PlusConstant(long value) implements ExpressionOperation {}

  /** The operations on one value. */
  enum Unary implements ExpressionOperation {
    ABS,
    NEG,
    NOT
  }

  /** The operations on two values, of which the right one is on top. */
  enum Binary implements ExpressionOperation {
    AND("&"),
    DIV("/"),
    MINUS("-"),
    MOD("%"),
    MUL("*"),
    OR("|"),
    PLUS("+"),
    SHL("<<"),
    SHR(">>>"),
    SHRA(">>"),
    XOR("^"),
    EQ("=="),
    GE(">="),
    GT(">"),
    LE("<="),
    LT("<"),
    NE("!=");

    final String symbol;

    Binary(String symbol) {
      this.symbol = symbol;
    }
  }

  /**
   * DW_OP_skip, or DW_OP_bra if it is conditional.
   *
   * @param target the index of an operation
   */
  record Jump(int target, boolean conditional) implements ExpressionOperation {}

  // 2.5.1.7: special operations

  record Nop() implements ExpressionOperation {}
}
