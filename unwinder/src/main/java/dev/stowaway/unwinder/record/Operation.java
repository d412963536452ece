package dev.stowaway.unwinder.record;

import dev.stowaway.abi.Spelling;

/** The kinds of work whose cost is counted apart. */
public enum Operation {
  /** From a throw to its first landing pad. */
  THROW,
  /** From a rethrow to its first landing pad. */
  RETHROW,
  /** From the end of a cleanup to the next landing pad. */
  RESUME,
  BEGIN_CATCH,
  END_CATCH,
  /** The current exception, its type, or the uncaught count. */
  QUERY,
  /** Termination, forced unwinding and backtraces. */
  OTHER;

  /** Its name in reports, such as {@code end-catch}. */
  public String key() {
    return Spelling.key(this);
  }
}
