package dev.stowaway.abi.frame;

import dev.stowaway.abi.AddressRange;
import java.util.Map;

/**
 * One row of the call-frame table: how to get from a frame to its caller.
 *
 * @param range the instructions for which the row holds
 * @param rules by DWARF register number; a register without a rule keeps its value, and the
 *     caller's stack pointer is the CFA
 * @param returnAddressColumn the register whose rule gives the return address
 * @param signedWith the key with which the return address is signed here
 * @param argsSize bytes of pushed arguments, which a landing pad expects to be gone
 */
public record UnwindRow(
    AddressRange range,
    CfaRule cfa,
    Map<Integer, RegisterRule> rules,
    int returnAddressColumn,
    SigningKey signedWith,
    long argsSize) {

  public UnwindRow {
    rules = Map.copyOf(rules);
  }

  public RegisterRule rule(int register) {
    return rules.getOrDefault(register, new RegisterRule.SameValue());
  }
}
