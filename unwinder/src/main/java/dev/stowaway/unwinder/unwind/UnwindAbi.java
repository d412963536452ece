package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.isa.ExceptionAbi;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.unwinder.record.ExceptionHeader;

/**
 * Where the unwinder's interface differs between the exception ABIs, as libgcc implements them
 * (Itanium C++ ABI, exception handling, section 1.6; EHABI, "Language-independent unwinding types
 * and functions").
 */
enum UnwindAbi {
  ITANIUM,
  EHABI;

  /** The same bit in both ABIs. */
  static final int FORCE_UNWIND = 8;

  /** The version of the interface, which the Itanium ABI passes first. */
  static final int VERSION = 1;

  private static final int UA_SEARCH_PHASE = 1;
  private static final int UA_CLEANUP_PHASE = 2;
  private static final int UA_HANDLER_FRAME = 4;
  private static final int US_VIRTUAL_UNWIND_FRAME = 0;
  private static final int US_UNWIND_FRAME_STARTING = 1;

  static UnwindAbi of(Isa isa) {
    return isa.exceptionAbi() == ExceptionAbi.ITANIUM ? ITANIUM : EHABI;
  }

  /** The result that reports a failure, for all of which EHABI has one code. */
  int failure(int itaniumCode) {
    return this == ITANIUM ? itaniumCode : ReasonCode.FAILURE;
  }

  int searchPhase() {
    return this == ITANIUM ? UA_SEARCH_PHASE : US_VIRTUAL_UNWIND_FRAME;
  }

  /** Under EHABI a personality routine finds out for itself that it is at the handler's frame. */
  int cleanupPhase(boolean handlerFrame) {
    if (this == EHABI) {
      return US_UNWIND_FRAME_STARTING;
    }
    return handlerFrame ? UA_CLEANUP_PHASE | UA_HANDLER_FRAME : UA_CLEANUP_PHASE;
  }

  /** EHABI passes the class as an array, and so by its address. */
  long classArgument(ExceptionHeader header) {
    return this == ITANIUM ? header.exceptionClass() : header.address();
  }

  long[] personalityArguments(int phase, ExceptionHeader header, long context) {
    return this == ITANIUM
        ? new long[] {VERSION, phase, header.exceptionClass(), header.address(), context}
        : new long[] {phase, header.address(), context};
  }

  /** Whether a trace function sees the frame that has no unwind entry. */
  boolean tracesLastFrame() {
    return this == ITANIUM;
  }
}
