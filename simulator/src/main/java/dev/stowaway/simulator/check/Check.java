package dev.stowaway.simulator.check;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.toolchain.Target;
import dev.stowaway.simulator.cost.CostProbe;
import dev.stowaway.simulator.cost.Costs;
import dev.stowaway.simulator.monitor.ShadowStack;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Targets;
import dev.stowaway.unwinder.scheme.Repair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs schemes against programs, under the monitor, and compares each run with its oracle. */
public record Check(List<SchemeChoice> schemes, Conditions conditions, int jobs) {

  /** The time allowed beyond the timeout, for loading a program and for ending its run. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  /**
   * Fills the table, row by row.
   *
   * @param progress runs once for each result, on any thread
   */
  public List<Result> run(List<Subject> subjects, Runnable progress) {
    CompletableFuture<List<Result>> alarm = new CompletableFuture<>();
    return Workers.map(subjects, jobs, subject -> row(subject, progress, alarm), alarm).stream()
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Counts the schemes' costs, on each of the subjects' ISAs that has a compiler. A scheme that has
   * the idle shortcut on is also counted without, to show what that saves.
   */
  public List<Costs> costs(List<Subject> subjects) {
    Map<String, String> noShortcut = Map.of(Repair.IDLE_SHORTCUT.key(), "off");
    List<SchemeChoice> counted = new ArrayList<>();
    for (SchemeChoice scheme : schemes) {
      counted.add(scheme);
      if (scheme.repairs().getOrDefault(Repair.IDLE_SHORTCUT, false)) {
        counted.add(scheme.with(noShortcut));
      }
    }
    List<Costs> costs = new ArrayList<>();
    for (Target target : Target.values()) {
      Isa isa = Targets.isaOf(target);
      if (subjects.stream().anyMatch(each -> each.isa() == isa) && Selection.hasCompiler(target)) {
        CostProbe probe = new CostProbe(target);
        costs.addAll(
            Workers.map(counted.stream().filter(probe::suits).toList(), jobs, probe::measure));
      }
    }
    return costs;
  }

  private List<Result> row(Subject subject, Runnable progress, CompletableFuture<?> alarm) {
    List<Result> results = new ArrayList<>();
    try (Row row = new Row(subject, conditions)) {
      for (SchemeChoice scheme : schemes) {
        results.add(
            whyNotApplicable(subject, scheme)
                .map(reason -> Result.without(subject, scheme, Verdict.NOT_APPLICABLE, reason))
                .orElseGet(() -> timed(row.prepare(scheme), subject, scheme, alarm)));
        progress.run();
      }
    }
    return results;
  }

  private Optional<String> whyNotApplicable(Subject subject, SchemeChoice scheme) {
    if (!subject.exists()) {
      return Optional.of(
          subject.exclusion().orElse("the program's directives rule out this build"));
    }
    if (!scheme.supports(subject.isa())) {
      return Optional.of("the scheme does not exist on " + subject.isa());
    }
    if (conditions.shadowStack() && !ShadowStack.existsOn(subject.isa())) {
      return Optional.of(subject.isa() + " has no shadow stack");
    }
    if (scheme.runtime().isPresent()) {
      if (subject.source().isEmpty()) {
        return Optional.of("a native runtime cannot be linked into a finished binary");
      }
      if (subject.buildFromSource().filter(scheme.runtime().get()::supports).isEmpty()) {
        return Optional.of("the runtime's directives rule out this build");
      }
    }
    return scheme.isOwnRuntime() && subject.isFreestanding()
        ? Optional.of("a lesson's binary has no runtime of its own")
        : Optional.empty();
  }

  /**
   * A run's timeout cannot stop a loop in a user's Java scheme, so a timer ends the whole check.
   */
  private Result timed(
      Supplier<Result> run, Subject subject, SchemeChoice scheme, CompletableFuture<?> alarm) {
    if (scheme.file().isEmpty() || scheme.runsInGuest()) {
      return run.get();
    }
    String problem =
        "%s did not return within the timeout, on %s; look for a loop that never uses the port"
            .formatted(scheme.file().get(), subject.name());
    CompletableFuture<Void> timer =
        CompletableFuture.runAsync(
            () -> alarm.completeExceptionally(new StowawayException(problem)),
            CompletableFuture.delayedExecutor(
                conditions.timeout().plus(GRACE).toSeconds(), TimeUnit.SECONDS));
    try {
      return run.get();
    } finally {
      timer.cancel(false);
    }
  }
}
