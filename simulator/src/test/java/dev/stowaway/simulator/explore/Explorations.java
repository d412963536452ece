package dev.stowaway.simulator.explore;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.Build;
import dev.stowaway.programs.CompilerDriver;
import dev.stowaway.programs.TestProgram;
import dev.stowaway.simulator.check.Subject;
import dev.stowaway.simulator.monitor.Monitor;
import dev.stowaway.simulator.monitor.Violation;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import dev.stowaway.simulator.run.Streams;
import dev.stowaway.simulator.run.Targets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Searches whose result does not depend on how fast the host is. */
final class Explorations {
  static final String TWO_THREADS = "corpus:threads_throw_and_rethrow";

  private Explorations() {}

  static Program locate(String given, Isa isa) {
    return Program.locate(given, Optional.of(isa), Optional.empty());
  }

  /** A program with no expected file. */
  static Program compile(String name, Isa isa, String source) {
    Build build = Build.standard(Targets.of(isa));
    return locate(
        new CompilerDriver().compile(TestProgram.of(name, source), build).toString(), isa);
  }

  static RunSpec spec(Program program, String scheme) {
    return RunSpec.of(program.binary()).withScheme(SchemeChoice.builtin(scheme, Map.of()));
  }

  static Bounds bound(int preemptions) {
    return bounds(preemptions, Bounds.Method.REDUCED, Long.MAX_VALUE);
  }

  static Bounds bounds(int preemptions, Bounds.Method method, long runs) {
    return new Bounds(preemptions, 0, false, method, Duration.ofHours(1), runs);
  }

  static Report explore(Program program, RunSpec spec, Bounds bounds, Injection... injections) {
    Subject subject = Subject.of(program, Optional.empty());
    return new Exploration(subject, program.image(), spec, Set.of(injections), bounds).run();
  }

  static Report explore(Program program, String scheme, Bounds bounds, Injection... injections) {
    return explore(program, spec(program, scheme), bounds, injections);
  }

  /** The first violation that a token gives on a new machine. */
  static Optional<String> replay(Program program, RunSpec spec, String token) {
    Monitor monitor = Monitor.windingDown(violation -> {});
    RunSpec scheduled = spec.withSchedule(Schedule.parse(token));
    Run.execute(scheduled, program.image(), Streams.none(), List.of(monitor));
    return monitor.violations().stream().findFirst().map(Violation::describe);
  }
}
