package dev.stowaway.simulator;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * Counts from one run. Under {@code stock}, only throws and thread-local accesses can be seen from
 * outside, and the rest are 0.
 *
 * @param throwCount throws and rethrows
 * @param stashes one for each landing pad entered
 * @param restores records that were unlinked again
 * @param framesWalked steps from a frame to its caller
 * @param tableLookups searches for an unwind row
 * @param wordsRead loads from guest memory, apart from tables
 * @param wordsWritten stores to guest memory
 * @param threadLocalAccesses how often the scheme asked which thread it was on; under {@code
 *     stock}, calls of {@code __cxa_get_globals} and its fast twin
 * @param liveRecordsAtExit records that were abandoned by a longjmp, or by an exit in a handler
 */
public record Statistics(
    @JsonProperty("throws") long throwCount,
    long stashes,
    long restores,
    long framesWalked,
    long tableLookups,
    long wordsRead,
    long wordsWritten,
    long threadLocalAccesses,
    long liveRecordsAtExit) {}
