package dev.stowaway.emulator.platform;

import dev.stowaway.emulator.RunEnded;
import dev.stowaway.emulator.cpu.Cpu;

/** Counts the instructions that a run has left. There is no limit until one is set. */
public final class InstructionBudget {
  /**
   * Unicorn does not say how much of a budget was left at a trap. Each trap is charged this much,
   * so that a thread which traps often still comes to the end of its slice.
   */
  public static final long TRAP_COST = 200;

  /** The limit in force, or 0 if there is none. */
  private long limit;

  private long left = Long.MAX_VALUE;

  /** Allows so many more instructions, unless the limit in force allows fewer. */
  public void limit(long instructions) {
    if (instructions < left) {
      limit = instructions;
      left = instructions;
    }
  }

  public void spend(long instructions) {
    left -= instructions;
  }

  public boolean isUsedUp() {
    return left <= 0;
  }

  /** Ends the run if nothing is left. */
  public void check() {
    if (isUsedUp()) {
      throw RunEnded.atLimit("the guest used up its budget of " + limit + " instructions");
    }
  }

  /** Shortens a slice to the instructions that are left, but not below 1. */
  public long within(long slice) {
    return Math.max(Math.min(slice, left), 1);
  }

  /** The budget for a thread that is not time-sliced. */
  public long remaining() {
    return limit == 0 ? Cpu.NO_BUDGET : within(left);
  }
}
