package dev.stowaway.unwinder.unwind;

/** {@code _Unwind_Reason_Code} (Itanium C++ ABI, exception handling, section 1.2). */
public final class ReasonCode {
  public static final int NO_REASON = 0;
  public static final int FOREIGN_EXCEPTION_CAUGHT = 1;
  public static final int FATAL_PHASE2_ERROR = 2;
  public static final int FATAL_PHASE1_ERROR = 3;
  public static final int END_OF_STACK = 5;
  public static final int HANDLER_FOUND = 6;
  public static final int INSTALL_CONTEXT = 7;
  public static final int CONTINUE_UNWIND = 8;

  /** The one code that EHABI has for all that goes wrong. */
  public static final int FAILURE = 9;

  private ReasonCode() {}
}
