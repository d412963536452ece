package dev.stowaway.simulator.run;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Counts from one run. The public {@code Statistics} has the same names, and describes them. */
public record RuntimeCounts(
    @JsonProperty("throws") long throwCount,
    long stashes,
    long restores,
    long framesWalked,
    long tableLookups,
    long wordsRead,
    long wordsWritten,
    long threadLocalAccesses,
    long liveRecordsAtExit) {}
