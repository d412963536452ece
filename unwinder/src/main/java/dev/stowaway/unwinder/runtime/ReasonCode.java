package dev.stowaway.unwinder.runtime;

/** {@code _Unwind_Reason_Code} (Itanium C++ ABI, exception handling, section 1.2). */
final class ReasonCode {
  static final int NO_REASON = 0;
  static final int FOREIGN_EXCEPTION_CAUGHT = 1;
  static final int FATAL_PHASE2_ERROR = 2;
  static final int FATAL_PHASE1_ERROR = 3;
  static final int END_OF_STACK = 5;

  /** The one code that EHABI has for all that goes wrong. */
  static final int FAILURE = 9;

  private ReasonCode() {}
}
