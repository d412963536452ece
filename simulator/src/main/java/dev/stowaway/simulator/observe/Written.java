package dev.stowaway.simulator.observe;

/**
 * What the guest has written to the block of {@code __cxa_get_globals}.
 *
 * @param current the exception that it made current, or 0
 * @param extraUncaught how far its count was from the number of exceptions in flight
 */
record Written(long current, long extraUncaught) {
  /** Whether the write accounts for a count. A runtime may keep a catch from taking it below 0. */
  boolean explains(long inFlight, long count) {
    return count == inFlight + extraUncaught || (inFlight + extraUncaught < 0 && count == 0);
  }
}
