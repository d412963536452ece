package dev.stowaway.simulator.explore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.CompilerDriver;
import dev.stowaway.programs.source.TestProgram;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.explore.search.Bounds;
import dev.stowaway.simulator.explore.search.Conclusion;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.run.Targets;
import dev.stowaway.simulator.schedule.Injection;
import dev.stowaway.simulator.schedule.Schedule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Searches whose result does not depend on how fast the host is. */
public final class Explorations {
  public static final String TWO_THREADS = "corpus:threads_throw_and_rethrow";

  private Explorations() {}

  public static Program locate(String given, Isa isa) {
    return Program.locate(given, Optional.of(isa), Optional.empty());
  }

  /** A program with no expected file. */
  public static Program compile(String name, Isa isa, String source) {
    Build build = Build.standard(Targets.of(isa));
    return locate(
        new CompilerDriver().compile(TestProgram.of(name, source), build).toString(), isa);
  }

  public static RunSpec spec(Program program, String scheme) {
    return RunSpec.of(program.binary()).withScheme(SchemeChoice.builtin(scheme, Map.of()));
  }

  public static Bounds bound(int preemptions) {
    return bounds(preemptions, Bounds.Method.REDUCED, Long.MAX_VALUE);
  }

  public static Bounds bounds(int preemptions, Bounds.Method method, long runs) {
    return new Bounds(preemptions, 0, false, method, Duration.ofHours(1), runs);
  }

  public static ExplorationReport explore(
      Program program, RunSpec spec, Bounds bounds, Injection... injections) {
    Subject subject = Subject.of(program, Optional.empty());
    return new Exploration(subject, program.image(), spec, Set.of(injections), bounds, 1).run();
  }

  public static ExplorationReport explore(
      Program program, String scheme, Bounds bounds, Injection... injections) {
    return explore(program, spec(program, scheme), bounds, injections);
  }

  /** The first violation that a token gives on a new machine. */
  public static Optional<String> replay(Program program, RunSpec spec, String token) {
    Monitor monitor = Monitor.windingDown(violation -> {});
    RunSpec scheduled = spec.withSchedule(Schedule.parse(token));
    Run.execute(scheduled, program.image(), Streams.none(), List.of(monitor));
    return monitor.violations().stream().findFirst().map(Violation::describe);
  }

  public static Conclusion.Failed failure(ExplorationReport report) {
    assertThat(report.conclusion()).isInstanceOf(Conclusion.Failed.class);
    return (Conclusion.Failed) report.conclusion();
  }
}
