package dev.stowaway.abi.cfi;

import dev.stowaway.abi.frame.FrameExpression;
import dev.stowaway.abi.frame.RegisterRule;

/** A call-frame instruction (DWARF 5, section 6.4.2). Offsets are in bytes, not factored. */
sealed interface Instruction {
  // 6.4.2.1: row creation

  record SetLocation(long address) implements Instruction {}

  record AdvanceLocation(long bytes) implements Instruction {}

  // 6.4.2.2: CFA definition

  record DefCfa(int register, long offset) implements Instruction {}

  record DefCfaRegister(int register) implements Instruction {}

  record DefCfaOffset(long offset) implements Instruction {}

  record DefCfaExpression(FrameExpression expression) implements Instruction {}

  // 6.4.2.3: register rules

  record SetRule(int register, RegisterRule rule) implements Instruction {}

  /** Goes back to the rule that the CIE gave. */
  record Restore(int register) implements Instruction {}

  // 6.4.2.4: row state

  record RememberState() implements Instruction {}

  record RestoreState() implements Instruction {}

  // 6.4.2.5: padding

  record Nop() implements Instruction {}

  // Extensions

  /** DW_CFA_GNU_args_size. */
  record ArgsSize(long bytes) implements Instruction {}

  /** DW_CFA_AARCH64_negate_ra_state: the return address was just signed, or authenticated. */
  record NegateRaState() implements Instruction {}
}
