package dev.stowaway.simulator.explain;

import dev.stowaway.abi.LimitException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.trace.Numbering;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.page.EventRange;

/** Stops a run long after its page is full, so that an endless program cannot fill the disk. */
final class EventLimit implements Instrument {
  /** How far past the start of a page a run goes, to count the rest and to find a divergence. */
  private static final long EVENTS = 250_000;

  private final long from;
  private final Numbering numbering = new Numbering(this::count);
  private long count;

  EventLimit(EventRange range) {
    from = range.from();
  }

  boolean reached() {
    return count - from >= EVENTS;
  }

  @Override
  public EventSink events() {
    return numbering.events();
  }

  @Override
  public void started(Run run) {
    numbering.started(run);
  }

  private void count(Step step) {
    count = step.number();
    if (reached()) {
      // Stopping the machine would wait for a call into the runtime, which may go on and on.
      throw new LimitException("the run was interrupted");
    }
  }
}
