package dev.stowaway.simulator.monitor;

/**
 * What the guest has written to the block of {@code __cxa_get_globals}.
 *
 * @param current the exception that it made current, or 0
 * @param extraUncaught how far its count was from the number of exceptions in flight
 */
record Written(long current, long extraUncaught) {
  /** Whether the write accounts for a count that is off. A catch takes no count below 0. */
  boolean explains(long inFlight, long excess) {
    return excess == extraUncaught
        || (extraUncaught < excess && excess < 0 && inFlight + excess >= 0);
  }
}
