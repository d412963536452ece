package dev.stowaway.simulator.explore;

import dev.stowaway.simulator.check.Reproduction;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.Deviation;
import dev.stowaway.simulator.schedule.Schedule;
import dev.stowaway.support.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** The result of an exploration, and its text for a reader. */
public record ExplorationReport(
    Exploration exploration,
    Conclusion conclusion,
    Optional<PollTable> pollTable,
    Effort effort,
    boolean hadExpectedFile,
    List<String> warnings) {
  /**
   * What the search took.
   *
   * @param runs more than the schedules, since each pass repeats the one before
   * @param cpu of the whole process, its compiler and collector included
   */
  public record Effort(long runs, long randomRuns, Duration elapsed, Duration cpu) {
    String describe() {
      return String.format(
          Locale.ROOT,
          "%s%s in %.1f s (%.1f s of CPU): %s a second",
          Text.count(runs, "run"),
          randomRuns == 0 ? "" : ", " + randomRuns + " with random priorities,",
          seconds(elapsed),
          seconds(cpu),
          Text.count(Math.round(runs / seconds(elapsed)), "run"));
    }

    private static double seconds(Duration duration) {
      return duration.toNanos() / 1e9;
    }
  }

  /** Lines that are safe to print. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        Text.safe(
            "%s on %s under %s"
                .formatted(
                    exploration.subject().name(),
                    exploration.subject().isa(),
                    exploration.spec().scheme().label())));
    lines.add(
        hadExpectedFile
            ? "oracle: the expected file"
            : "oracle: the first schedule's exit status; with no expected file, output is not compared");
    warnings.stream()
        .filter(warning -> !conclusion.equals(new Conclusion.Untested(warning)))
        .forEach(warning -> lines.add("warning: " + warning));
    lines.add(effort.describe());
    lines.add("");
    pollTable.ifPresent(
        table -> {
          lines.addAll(table.lines());
          lines.add("");
        });
    if (conclusion instanceof Conclusion.Held held) {
      lines.addAll(describe(held));
    } else if (conclusion instanceof Conclusion.Failed failed) {
      lines.addAll(describe(failed));
    } else if (conclusion instanceof Conclusion.Untested untested) {
      lines.add("inconclusive: " + untested.reason());
    } else if (conclusion instanceof Conclusion.OutOfBudget open) {
      lines.add("budget ran out: " + open.reason());
      open.reached()
          .ifPresent(
              held ->
                  lines.add(
                      "  the search was complete up to bound %d, with %s"
                          .formatted(held.bound(), Text.count(held.schedules(), "schedule"))));
    }
    return lines;
  }

  private List<String> describe(Conclusion.Held held) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "held for all %d schedules within bound %d".formatted(held.schedules(), held.bound()));
    if (!exploration.injections().isEmpty()) {
      String nouns =
          exploration.injections().stream()
              .sorted()
              .map(each -> each.noun)
              .collect(Collectors.joining(" or "));
      lines.add(
          "  %d of them have one %s, and at most %s"
              .formatted(
                  held.injected(),
                  nouns,
                  Text.count(exploration.bounds().mixedPreemptions(), "preemption")));
    }
    if (held.inTurn()) {
      lines.add("  a thread that takes over out of turn counts as a preemption; see --any-order");
    }
    return lines;
  }

  private List<String> describe(Conclusion.Failed failed) {
    StringBuilder cost = new StringBuilder(Text.count(failed.preemptions(), "preemption"));
    for (Deviation each : failed.schedule().deviations()) {
      if (each.choice() instanceof Choice.Inject inject) {
        cost.append(" and 1 ").append(inject.injection().noun);
      }
    }
    List<String> lines = new ArrayList<>(failed.timeline().lines());
    lines.add("");
    lines.add("failed with %s:".formatted(cost));
    failed.failure().lines().forEach(line -> lines.add("  " + line));
    lines.add("");
    lines.add("token: " + failed.schedule().token());
    lines.add("  " + command(failed.schedule()));
    return lines;
  }

  /** The command that repeats a run. */
  public String command(Schedule schedule) {
    return Reproduction.command(exploration.subject(), exploration.spec().withSchedule(schedule));
  }
}
