package dev.stowaway.simulator.monitor;

import static dev.stowaway.abi.event.BreakerEvent.NO_THREAD;

import dev.stowaway.abi.Spelling;
import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;
import dev.stowaway.abi.event.BreakerEvent.WorkPosted;
import dev.stowaway.abi.event.Event;
import dev.stowaway.emulator.breaker.Work;
import dev.stowaway.simulator.interrupt.PollListener;
import dev.stowaway.simulator.run.Run;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Checks that work runs once and where it should. It reads no breaker word and no queue. */
final class WorkDelivery implements Rule, PollListener {
  /** Work of one line is done in order, so only its oldest is due. */
  private record Line(WorkKind kind, int target, boolean raising) {}

  private final Run run;
  private final Reporter reporter;
  private final Map<Integer, Line> lines = new HashMap<>();
  private final Map<Line, TreeSet<Integer>> pending = new LinkedHashMap<>();
  private final Map<Integer, MaskLevel> masks = new HashMap<>();

  /** The work that the present poll has passed over for a reason. */
  private final Set<Integer> delayed = new HashSet<>();

  WorkDelivery(Run run, Reporter reporter) {
    this.run = run;
    this.reporter = reporter;
  }

  @Override
  public void event(Event event) {
    if (event instanceof WorkPosted e) {
      Line line = new Line(e.kind(), e.target(), e.raising());
      lines.put(e.work(), line);
      pending.computeIfAbsent(line, key -> new TreeSet<>()).add(e.work());
    } else if (event instanceof BreakerEvent.WorkStarted e) {
      started(e.work());
    } else if (event instanceof BreakerEvent.WorkDropped e) {
      settle(e.work());
    } else if (event instanceof BreakerEvent.MaskChanged e) {
      masks.put(thread(), e.level());
    }
  }

  @Override
  public void delayed(Work work) {
    delayed.add(work.number());
  }

  @Override
  public void passed() {
    pending.forEach(
        (line, numbers) -> {
          if (isForThisThread(line) && isUnmasked(line) && !delayed.contains(numbers.first())) {
            reporter.report(
                Invariant.WORK_NOT_LOST,
                "the thread polled and did not find work %d (%s), which it could have done"
                    .formatted(numbers.first(), name(line)));
          }
        });
    delayed.clear();
  }

  private void started(int work) {
    Line line = lines.get(work);
    if (line == null) {
      reporter.report(Invariant.WORK_RUNS_ONCE, "work %d ran a second time".formatted(work));
    } else if (!isForThisThread(line)) {
      reporter.report(
          Invariant.WORK_ON_ITS_THREAD,
          "work %d (%s) is for thread %d".formatted(work, name(line), line.target));
    } else if (!isUnmasked(line)) {
      reporter.report(
          Invariant.WORK_ON_ITS_THREAD,
          "work %d (%s) ran on a thread that had masked it".formatted(work, name(line)));
    }
    settle(work);
  }

  private void settle(int work) {
    pending.computeIfPresent(
        lines.remove(work),
        (line, numbers) -> numbers.remove(work) && numbers.isEmpty() ? null : numbers);
  }

  private boolean isForThisThread(Line line) {
    return line.target == NO_THREAD || line.target == thread();
  }

  private boolean isUnmasked(Line line) {
    MaskLevel heldOffBy =
        line.raising
            ? MaskLevel.RAISING
            : line.kind == WorkKind.YIELD ? MaskLevel.NON_PREEMPTIBLE : MaskLevel.CALLBACKS;
    return masks.getOrDefault(thread(), MaskLevel.NONE).compareTo(heldOffBy) < 0;
  }

  private int thread() {
    return run.guest().threadId();
  }

  private static String name(Line line) {
    return Spelling.words(line.kind);
  }
}
