package dev.stowaway.emulator;

import dev.stowaway.emulator.cpu.Cpu;

/** How many more instructions a run may take. It has no end until it is limited. Internal. */
public final class InstructionBudget {
  /** What the run was last limited to, or 0. */
  private long limit;

  private long left = Long.MAX_VALUE;

  /** An earlier limit that comes first stays. */
  public void limit(long instructions) {
    if (instructions < left) {
      limit = instructions;
      left = instructions;
    }
  }

  public void spend(long instructions) {
    left -= instructions;
  }

  /** Ends the run if nothing is left. */
  public void check() {
    if (left <= 0) {
      throw RunEnded.atLimit("the guest used up its budget of " + limit + " instructions");
    }
  }

  /** How much of a slice the CPU may run; at least 1. */
  public long within(long slice) {
    return Math.max(Math.min(slice, left), 1);
  }

  /** What the CPU may run if it needs no slice. */
  public long rest() {
    return limit == 0 ? Cpu.NO_BUDGET : within(left);
  }
}
