package dev.stowaway.abi.frame;

/** How to find a frame's canonical frame address (DWARF 5, section 6.4.1). */
public sealed interface CfaRule {
  /** CFA = register + offset. */
  record RegisterOffset(int register, long offset) implements CfaRule {}

  /** CFA = the expression's value. */
  record Expression(FrameExpression expression) implements CfaRule {}
}
