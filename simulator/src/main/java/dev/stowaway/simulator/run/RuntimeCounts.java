package dev.stowaway.simulator.run;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * Counts from one run. The public {@code Statistics} describes those that it has too.
 *
 * @param textTests questions whether an address is in code, or in a section
 * @param codeReadings times that a frame's instructions were read, for want of an unwind entry
 * @param traps faults that the simulator turned into calls of the runtime
 */
public record RuntimeCounts(
    @JsonProperty("throws") long throwCount,
    long stashes,
    long restores,
    long framesWalked,
    long tableLookups,
    long wordsRead,
    long wordsWritten,
    long threadLocalAccesses,
    long liveRecordsAtExit,
    long textTests,
    long codeReadings,
    long traps) {
  /** The counts that can be had of a runtime in the guest without following its instructions. */
  static RuntimeCounts inGuest(long throwCount, long blockCalls) {
    return new RuntimeCounts(throwCount, 0, 0, 0, 0, 0, 0, blockCalls, 0, 0, 0, 0);
  }
}
