package dev.stowaway.simulator.explore;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.explore.search.Attempt;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.explore.search.ScheduleRunner;
import dev.stowaway.simulator.monitor.Site;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.ChoicePoint;
import dev.stowaway.simulator.schedule.Deviation;
import dev.stowaway.simulator.schedule.Injection;
import dev.stowaway.simulator.schedule.InterruptInjector;
import dev.stowaway.simulator.schedule.Schedule;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.simulator.schedule.ThreadStep;
import dev.stowaway.support.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * What an interrupt does at each poll point of the first schedule. A search stops at one failure,
 * and this shows the others.
 *
 * @param uncaught the poll points at which no frame would catch it
 */
public record PollTable(List<Row> rows, int uncaught) {
  private static final int MAX_ROWS = 40;

  /** The result of an interrupt at one poll point. */
  public enum Verdict {
    HOLDS("holds"),
    FAILS("FAILS"),
    NOT_TRIED("-");

    private final String label;

    Verdict(String label) {
      this.label = label;
    }
  }

  /** One poll point. Its place is safe to print. */
  public record Row(int thread, String place, Verdict verdict, Schedule schedule) {}

  /** Makes the table, if the search injected interrupts and either held or failed for one. */
  static Optional<PollTable> after(
      Conclusion conclusion, Exploration search, ScheduleRunner runner, BooleanSupplier timeIsUp) {
    boolean held = conclusion instanceof Conclusion.Held;
    boolean failed =
        conclusion instanceof Conclusion.Failed failure
            && failure.schedule().deviations().stream()
                .anyMatch(each -> each.choice().equals(InterruptInjector.INTERRUPT));
    if (!search.injections().contains(Injection.INTERRUPTS) || !(held || failed)) {
      return Optional.empty();
    }
    PollCollector collector = new PollCollector();
    runner.attempt(collector, () -> false, List.of(collector));
    List<Row> rows = new ArrayList<>();
    for (ChoicePoint point : collector.points) {
      List<Deviation> one = List.of(point.with(InterruptInjector.INTERRUPT));
      Verdict verdict = held ? Verdict.HOLDS : verdict(runner, one, timeIsUp);
      String place = point.step().name() + " in " + collector.places.get(point.step().address());
      rows.add(new Row(point.thread(), place, verdict, new Schedule(search.injections(), one)));
    }
    return Optional.of(new PollTable(List.copyOf(rows), collector.uncaught));
  }

  private static Verdict verdict(
      ScheduleRunner runner, List<Deviation> choices, BooleanSupplier timeIsUp) {
    if (timeIsUp.getAsBoolean()) {
      return Verdict.NOT_TRIED;
    }
    Attempt attempt = runner.attempt(Strategy.following(choices), timeIsUp);
    if (attempt.failure().isPresent()) {
      return Verdict.FAILS;
    }
    return attempt.outcome() instanceof Outcome.LimitReached ? Verdict.NOT_TRIED : Verdict.HOLDS;
  }

  public long count(Verdict verdict) {
    return rows.stream().filter(row -> row.verdict == verdict).count();
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "in the first schedule, an interrupt fails at %d of %s"
            .formatted(count(Verdict.FAILS), Text.count(rows.size(), "poll point")));
    Stream<Row> shown =
        rows.size() <= MAX_ROWS
            ? rows.stream()
            : rows.stream().filter(row -> row.verdict == Verdict.FAILS).limit(MAX_ROWS);
    shown.forEach(
        row ->
            lines.add(
                "  %-5s  %-14s  thread %d, %s"
                    .formatted(row.verdict.label, row.schedule.token(), row.thread, row.place)));
    if (count(Verdict.NOT_TRIED) > 0) {
      lines.add("  the budget ran out before %d were tried".formatted(count(Verdict.NOT_TRIED)));
    }
    if (uncaught > 0) {
      lines.add(
          "  left out: %s where no frame would catch stowaway::Interrupt"
              .formatted(Text.count(uncaught, "poll point")));
    }
    return lines;
  }

  /** Follows the first schedule and notes its poll points. */
  private static final class PollCollector implements Strategy, Instrument {
    final List<ChoicePoint> points = new ArrayList<>();
    final Map<Long, String> places = new HashMap<>();
    int uncaught;

    @Override
    public Optional<Choice> choose(ChoicePoint point) {
      if (point.choices().contains(InterruptInjector.INTERRUPT)) {
        points.add(point);
      } else if (point.step().kind() == ThreadStep.Kind.POLL) {
        uncaught++;
      }
      return Optional.empty();
    }

    @Override
    public void ended(Run run, Outcome outcome) {
      for (ChoicePoint point : points) {
        places.computeIfAbsent(point.step().address(), address -> describe(Site.of(run, address)));
      }
    }

    private static String describe(Site site) {
      String source = site.source().substring(site.source().lastIndexOf('/') + 1);
      return site.function() + (source.isEmpty() ? "" : " (" + source + ")");
    }
  }
}
