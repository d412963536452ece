package dev.stowaway.simulator.trace;

import dev.stowaway.abi.event.MachineEvent.SwitchReason;
import dev.stowaway.abi.event.MachineEvent.ThreadSwitch;
import dev.stowaway.emulator.platform.SchedulingPolicy;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Switches threads where a recorded run did: where it blocked, yielded or exited again, or else
 * after as many system calls and throws. A switch to a thread that cannot run is passed over, and
 * after the last the threads take turns.
 */
final class RecordedSwitches implements SchedulingPolicy {
  /** A thread that runs this long without reaching its position is taken to be spinning. */
  private static final long PATIENCE = 20_000_000;

  private static final long TURN = 1000;

  private final TraceReader trace;
  private final Map<Integer, Long> positions = new HashMap<>();
  private @Nullable ThreadSwitch next;
  private long recorded;
  private long followed;

  RecordedSwitches(TraceReader trace) {
    this.trace = trace;
    advance();
  }

  @Override
  public boolean preemptsAfterStep(int thread) {
    positions.merge(thread, 1L, Long::sum);
    return next != null && !mayRunOn(thread);
  }

  @Override
  public int choose(List<Integer> runnable, int previous, SwitchReason reason) {
    if (reason == SwitchReason.YIELDED && isBeforeSwitch(previous)) {
      return previous;
    }
    while (next != null) {
      ThreadSwitch due = next;
      advance();
      if (runnable.contains(due.to())) {
        if (due.from() == previous && due.reason() == reason) {
          followed++;
          // The real unwinder makes system calls of its own, so the counts drift.
          positions.put(previous, due.position());
        }
        return due.to();
      }
    }
    return runnable.stream()
        .filter(thread -> thread > previous)
        .findFirst()
        .orElse(runnable.get(0));
  }

  @Override
  public long slice(int thread) {
    return mayRunOn(thread) ? PATIENCE : TURN;
  }

  /** How well the run kept to the recording; nothing if that had one thread. */
  List<String> report() {
    while (next != null) {
      advance();
    }
    return recorded == 0
        ? List.of()
        : List.of("B followed %s of A's %s thread switches.".formatted(followed, recorded));
  }

  private boolean mayRunOn(int thread) {
    return isBeforeSwitch(thread)
        || (next != null && next.from() == thread && next.reason() != SwitchReason.PREEMPTED);
  }

  private boolean isBeforeSwitch(int thread) {
    return next != null && next.from() == thread && position(thread) < next.position();
  }

  private long position(int thread) {
    return positions.getOrDefault(thread, 0L);
  }

  private void advance() {
    next = null;
    for (Step step = trace.nextStep(); step != null; step = trace.nextStep()) {
      if (step.event() instanceof ThreadSwitch change) {
        next = change;
        recorded++;
        return;
      }
    }
  }
}
