package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.SlotVerdict;
import dev.stowaway.abi.event.UnwindEvent;

/**
 * Finds, by Brent's method, a walk that goes round a chain of records. The runtime gives such a
 * walk up only after millions of slot tests, which would fill a disk and say nothing new.
 */
final class RecordCycle {
  /** More than the walks that one call into the runtime can begin at the same slot. */
  private static final int ROUNDS_SHOWN = 16;

  private long tests;
  private long mark;
  private int rounds;

  /** Takes each event, and says whether it only repeats rounds that have been shown. */
  boolean repeats(Event event) {
    if (!(event instanceof UnwindEvent.SlotTest test) || test.verdict() != SlotVerdict.RECORD) {
      tests = 0;
      rounds = 0;
    } else if (Long.bitCount(++tests) == 1) {
      mark = test.value();
    } else if (test.value() == mark && rounds < ROUNDS_SHOWN) {
      rounds++;
    }
    return rounds == ROUNDS_SHOWN;
  }
}
