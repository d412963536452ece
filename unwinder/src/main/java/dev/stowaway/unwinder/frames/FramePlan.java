package dev.stowaway.unwinder.frames;

import dev.stowaway.abi.frame.CfaRule;
import dev.stowaway.abi.frame.FrameDescription;
import dev.stowaway.abi.frame.RegisterRule;
import dev.stowaway.abi.frame.UnwindRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;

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

    int[] changed = new int[row.rules().size()];
    int[] indexes = new int[changed.length];
    long[] offsets = new long[changed.length];
    List<RareRule> rare = new ArrayList<>();
    int saved = 0;
    long set = 0;
    for (var entry : new TreeMap<>(row.rules()).entrySet()) {
      int index = registers.of(entry.getKey());
      if (entry.getKey() == row.returnAddressColumn()
          || index == RegisterIndex.NONE
          || entry.getValue() instanceof RegisterRule.SameValue) {
        continue;
      }
      changed[saved + rare.size()] = entry.getKey();
      if (entry.getValue() instanceof RegisterRule.Offset rule && index != registers.stackPointer) {
        indexes[saved] = index;
        offsets[saved++] = rule.offset();
        set |= 1L << index;
      } else {
        rare.add(new RareRule(index, entry.getValue()));
      }
    }
    ruled = Arrays.copyOf(changed, saved + rare.size());
    savedIndexes = Arrays.copyOf(indexes, saved);
    savedOffsets = Arrays.copyOf(offsets, saved);
    savedSet = set;
    rareRules = List.copyOf(rare);
  }
}
