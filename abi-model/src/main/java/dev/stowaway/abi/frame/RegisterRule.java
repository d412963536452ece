package dev.stowaway.abi.frame;

/** Where the caller's value of a register is (DWARF 5, section 6.4.1). */
public sealed interface RegisterRule {
  /** Nowhere. For the return address, this marks the outermost frame. */
  record Undefined() implements RegisterRule {}

  /** Still in the register. */
  record SameValue() implements RegisterRule {}

  /** In memory at CFA + offset. */
  record Offset(long offset) implements RegisterRule {}

  /** It is CFA + offset. */
  record ValOffset(long offset) implements RegisterRule {}

  /** In another register. */
  record Register(int register) implements RegisterRule {}

  /** In memory at the address that the expression gives. */
  record Expression(FrameExpression expression) implements RegisterRule {}

  /** It is the expression's value. */
  record ValExpression(FrameExpression expression) implements RegisterRule {}
}
