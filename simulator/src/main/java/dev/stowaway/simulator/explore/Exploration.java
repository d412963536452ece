package dev.stowaway.simulator.explore;

import dev.stowaway.abi.elf.ElfImage;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.explore.search.Bounds;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.explore.search.ScheduleRunner;
import dev.stowaway.simulator.explore.search.Search;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.schedule.Injection;
import java.time.Duration;
import java.util.Set;

/** A search of one program's schedules. The subject gives its input and its expected output. */
public record Exploration(
    Subject subject,
    ElfImage image,
    RunSpec spec,
    Set<Injection> injections,
    Bounds bounds,
    int jobs) {
  public ExplorationReport run() {
    Duration cpuBefore = cpuTime();
    // A run looks at the clock between turns, and a thread that masks preemption has none.
    RunSpec bounded = spec.withTimeout(spec.limits().timeout().orElse(bounds.time()));
    ScheduleRunner runner = new ScheduleRunner(subject, image, bounded, injections);
    try (Search search = new Search(runner, bounds, spec.seed(), jobs)) {
      Conclusion found = search.run();
      Conclusion conclusion =
          runner
              .doubt()
              .filter(unused -> found instanceof Conclusion.Held)
              .<Conclusion>map(Conclusion.Untested::new)
              .orElse(found);
      ExplorationReport.Effort effort =
          new ExplorationReport.Effort(
              search.runs(), search.randomRuns(), search.elapsed(), cpuTime().minus(cpuBefore));
      var polls = PollTable.after(conclusion, this, runner, search::timeIsUp);
      return new ExplorationReport(
          this, conclusion, polls, effort, runner.hasExpectedFile(), runner.warnings());
    }
  }

  private static Duration cpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
  }
}
