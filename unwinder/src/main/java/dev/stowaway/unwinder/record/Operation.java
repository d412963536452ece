package dev.stowaway.unwinder.record;

import dev.stowaway.abi.Spelling;
import dev.stowaway.abi.cxx.AbiFunction;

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

  /** The kind of work that a function of the ABI does. */
  public static Operation of(AbiFunction function) {
    return switch (function) {
      case THROW, RAISE_EXCEPTION -> THROW;
      case RETHROW, RETHROW_EXCEPTION, RETHROW_PRIMARY_EXCEPTION, RESUME_OR_RETHROW -> RETHROW;
      case RESUME, END_CLEANUP -> RESUME;
      case BEGIN_CATCH, GET_EXCEPTION_PTR -> BEGIN_CATCH;
      case END_CATCH -> END_CATCH;
      case CURRENT_EXCEPTION, CURRENT_PRIMARY_EXCEPTION, CURRENT_EXCEPTION_TYPE, GET_GLOBALS ->
          QUERY;
      case UNCAUGHT_EXCEPTION,
          UNCAUGHT_EXCEPTIONS,
          CXA_UNCAUGHT_EXCEPTION,
          CXA_UNCAUGHT_EXCEPTIONS ->
          QUERY;
      default -> OTHER;
    };
  }

  /** Its name in reports, such as {@code end-catch}. */
  public String key() {
    return Spelling.key(this);
  }
}
