package dev.stowaway.unwinder.unwind;

import dev.stowaway.unwinder.personality.Personality;
import dev.stowaway.unwinder.record.ExceptionHeader;

/**
 * An exception on its way up the stack.
 *
 * @param thrown its type, in the terms of {@link Personality}
 * @param record that of this throw or rethrow; 0 while a forced unwind is between landing pads
 */
public record InFlight(ExceptionHeader header, long thrown, long record) {
  public static InFlight of(ExceptionHeader header, long record) {
    return new InFlight(header, header.thrownType(), record);
  }

  public long exception() {
    return header.address();
  }

  boolean isForced() {
    return thrown == Personality.FORCED;
  }
}
