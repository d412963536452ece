package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.UnwindRow;
import java.util.List;
import java.util.Map;

/** A row of the unwind table, rearranged once so that following it takes a few additions. */
final class FramePlan {
  /** A rule other than the usual "saved at an offset from the CFA". */
  record RareRule(int index, RegisterRule rule) {}

  final FrameDescription description;
  final UnwindRow row;
  final RegisterRule returnAddress;
  final int returnAddressIndex;

  /** Whether the return address is in a register. */
  final boolean isPopped;

  /** The register that the CFA is relative to, or none if an expression gives it. */
  final int cfaIndex;

  final long cfaOffset;
  final int[] ruled;
  final int[] savedIndexes;
  final long[] savedOffsets;
  final long savedSet;
  final List<RareRule> rareRules;

  /** Whether a return to this place would be to the first byte of the next function. */
  final boolean precedesFunction;

  FramePlan(FrameDescription description, RegisterIndex registers, boolean precedesFunction) {
    this.precedesFunction = precedesFunction;
    this.description = description;
    row = description.row();
    returnAddress = row.rule(row.returnAddressColumn());
    isPopped =
        returnAddress instanceof RegisterRule.SameValue
            || returnAddress instanceof RegisterRule.Register;
    returnAddressIndex =
        registers.of(
            returnAddress instanceof RegisterRule.Register other
                ? other.register()
                : row.returnAddressColumn());
    if (row.cfa() instanceof CfaRule.RegisterOffset rule) {
      cfaIndex = registers.of(rule.register());
      cfaOffset = rule.offset();
    } else {
      cfaIndex = RegisterIndex.NONE;
      cfaOffset = 0;
    }

    List<RareRule> rules =
        row.rules().entrySet().stream()
            .filter(entry -> entry.getKey() != row.returnAddressColumn())
            .sorted(Map.Entry.comparingByKey())
            .map(entry -> new RareRule(registers.of(entry.getKey()), entry.getValue()))
            .filter(each -> each.index != RegisterIndex.NONE)
            .filter(each -> !(each.rule instanceof RegisterRule.SameValue))
            .toList();
    ruled = rules.stream().mapToInt(each -> registers.dwarfNumber(each.index)).toArray();
    List<RareRule> saved = rules.stream().filter(each -> isUsual(each, registers)).toList();
    savedIndexes = saved.stream().mapToInt(RareRule::index).toArray();
    savedOffsets = saved.stream().mapToLong(e -> ((RegisterRule.Offset) e.rule).offset()).toArray();
    savedSet = saved.stream().mapToLong(each -> 1L << each.index).sum();
    rareRules = rules.stream().filter(each -> !isUsual(each, registers)).toList();
  }

  private static boolean isUsual(RareRule each, RegisterIndex registers) {
    return each.rule instanceof RegisterRule.Offset && each.index != registers.stackPointer;
  }
}
