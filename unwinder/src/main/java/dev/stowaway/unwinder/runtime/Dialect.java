package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.isa.Isa;

/**
 * Where the unwinder's interface differs between the exception ABIs, as libgcc implements them.
 *
 * @param endOfTables the result of a search or a backtrace that runs out of unwind entries
 * @param stoppedBacktrace the result when a trace function asks to stop
 * @param stoppedUnwind the result when a stop function does
 * @param cleanupPhase how a stop function is told of phase 2
 * @param classByAddress whether a stop function gets the exception's class as an array
 * @param tracesLastFrame whether a trace function sees the frame that has no unwind entry
 */
record Dialect(
    int endOfTables,
    int stoppedBacktrace,
    int stoppedUnwind,
    int cleanupPhase,
    boolean classByAddress,
    boolean tracesLastFrame) {
  private static final int UA_CLEANUP_PHASE = 2;
  private static final int US_UNWIND_FRAME_STARTING = 1;

  private static final Dialect ITANIUM =
      new Dialect(
          ReasonCode.END_OF_STACK,
          ReasonCode.FATAL_PHASE1_ERROR,
          ReasonCode.FATAL_PHASE2_ERROR,
          UA_CLEANUP_PHASE,
          false,
          true);

  private static final Dialect EHABI =
      new Dialect(
          ReasonCode.FAILURE,
          ReasonCode.FAILURE,
          ReasonCode.FAILURE,
          US_UNWIND_FRAME_STARTING,
          true,
          false);

  static Dialect of(Isa isa) {
    return switch (isa.exceptionAbi()) {
      case ITANIUM -> ITANIUM;
      case EHABI -> EHABI;
    };
  }
}
