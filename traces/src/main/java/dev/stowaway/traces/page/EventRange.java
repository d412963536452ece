package dev.stowaway.traces.page;

import dev.stowaway.abi.StowawayException;

/** The events that a page shows, by their numbers. Both ends are included. */
public record EventRange(long from, long to) {
  public static final EventRange ALL = new EventRange(1, Long.MAX_VALUE);

  /** The most events of one run that a page holds. It says so when it leaves out the rest. */
  public static final int MAX_STEPS = 20_000;

  public EventRange {
    if (from < 1 || from > to) {
      throw new StowawayException(
          "there are no events from %s to %s; give a rising range of numbers from 1"
              .formatted(from, to));
    }
  }

  StowawayException beyond(long events) {
    return new StowawayException(
        "the run has only %s events, and none from %s on; give a smaller --from"
            .formatted(events, from));
  }
}
