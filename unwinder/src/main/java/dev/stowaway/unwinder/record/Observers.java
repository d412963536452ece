package dev.stowaway.unwinder.record;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.UnwindEvent.BlockedWalk;
import java.util.function.Consumer;

/**
 * Those who watch the runtime.
 *
 * @param warnings is told of a blocked walk even when nobody listens to events
 * @param onThrow runs on each throw and rethrow, likewise
 */
public record Observers(
    EventSink events,
    Meter meter,
    AccessListener accesses,
    Consumer<BlockedWalk> warnings,
    Runnable onThrow) {

  /** For looking at a guest without leaving a trace. Nobody reads its meter. */
  public static final Observers UNREAD =
      new Observers(EventSink.NONE, new Meter(), AccessListener.NONE, warning -> {}, () -> {});

  /** The same observers, for work that no thread switch or signal can interrupt. */
  public Observers withoutSteps() {
    return new Observers(events, meter, AccessListener.NONE, warnings, onThrow);
  }

  void countThrow() {
    meter.throwCount++;
    onThrow.run();
  }
}
