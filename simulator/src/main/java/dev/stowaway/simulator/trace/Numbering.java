package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.format.Step;
import java.util.function.Consumer;
import java.util.function.Function;

/** Gives a run's events their numbers and threads, and adds those that only a trace has. */
public final class Numbering implements Instrument {
  /** A longer read or write is several events, to keep lines within the reader's limit. */
  private static final int MAX_BYTES = 1 << 16;

  private final Consumer<Step> out;
  private final Runnable onLeavingFiber;
  private final RecordCycle cycle = new RecordCycle();
  private long count;
  private int thread = 1;

  public Numbering(Consumer<Step> out) {
    this(out, () -> {});
  }

  Numbering(Consumer<Step> out, Runnable onLeavingFiber) {
    this.out = out;
    this.onLeavingFiber = onLeavingFiber;
  }

  @Override
  public void started(Run run) {
    FiberSwitches.watch(run.guest(), onLeavingFiber, this::number);
  }

  @Override
  public EventSink events() {
    return this::accept;
  }

  private void accept(Event event) {
    if (event instanceof MachineEvent.Output write) {
      split(write.bytes(), piece -> new MachineEvent.Output(write.stream(), piece));
    } else if (event instanceof MachineEvent.Input read) {
      split(read.bytes(), MachineEvent.Input::new);
    } else if (!cycle.repeats(event)) {
      number(event);
    }
  }

  private void split(String bytes, Function<String, Event> event) {
    int from = 0;
    do {
      number(event.apply(bytes.substring(from, Math.min(from + MAX_BYTES, bytes.length()))));
      from += MAX_BYTES;
    } while (from < bytes.length());
  }

  private void number(Event event) {
    out.accept(new Step(++count, thread, event));
    if (event instanceof MachineEvent.ThreadSwitch change) {
      thread = change.to();
    }
  }
}
