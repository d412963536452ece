package dev.stowaway.simulator.explain;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.traces.page.EventRange;

/** Stops a run long after its page is full, so that an endless program cannot fill the disk. */
final class EventLimit implements Instrument {
  /** How far past the start of a page a run goes, to count the rest and to find a divergence. */
  private static final long EVENTS = 250_000;

  private final long from;
  private long count;

  EventLimit(EventRange range) {
    from = range.from();
  }

  boolean reached() {
    return count - from >= EVENTS;
  }

  @Override
  public EventSink events() {
    return event -> {
      count++;
      if (reached()) {
        // Stopping the machine would wait for a call into the runtime, which may go on and on.
        throw new LimitException("the run was interrupted");
      }
    };
  }
}
