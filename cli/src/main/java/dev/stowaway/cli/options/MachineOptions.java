package dev.stowaway.cli.options;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.toolchain.Build;
import dev.stowaway.simulator.interrupt.InterruptSettings;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.simulator.run.SchemeChoice;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that builds and runs one program. */
public final class MachineOptions {
  public static final String PROGRAM =
      "An ELF file, a .cpp file (compiled first), lesson:NAME or corpus:NAME.";
  public static final String DASHES = "Put -- before program arguments that begin with a dash.";
  public static final String ISA =
      "For a source file or lesson: ${COMPLETION-CANDIDATES}. Default: arm64.";
  public static final String SEED = "Decides the thread schedule and random bytes. Default: 0.";
  public static final String BUILD = "How to compile a source file, as in x86-64,clang,O0,dynamic.";

  @Option(names = "--isa", paramLabel = "ISA", description = ISA)
  Optional<Isa> isa = Optional.empty();

  @Option(names = "--build", paramLabel = "BUILD", description = BUILD)
  public Optional<Build> build = Optional.empty();

  @Option(names = "--seed", paramLabel = "N", description = SEED)
  long seed;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "Stop the program after this long.")
  public Optional<Duration> timeout = Optional.empty();

  @Mixin AccessOptions access = new AccessOptions();

  @Option(
      names = "--breaker",
      paramLabel = "MODE",
      description = "With stowaway.h: ${COMPLETION-CANDIDATES}. Default: one-runner.")
  InterruptSettings.Mode breaker = InterruptSettings.Mode.ONE_RUNNER;

  @Option(
      names = "--raise-in-cleanup",
      description = "With stowaway.h: let a callback throw while a cleanup runs.")
  boolean raiseInCleanup;

  @Mixin LimitOptions.OfRun limits = new LimitOptions.OfRun();

  public Program locate(String program, SchemeChoice scheme) {
    return Program.locate(program, isa, build, limits.get(), scheme.runtime());
  }

  public Program locateWithLines(String program, SchemeChoice scheme) {
    return Program.locateWithLines(program, isa, build, limits.get(), scheme.runtime());
  }

  public RunSpec spec(Program program) {
    RunSpec spec =
        RunSpec.of(program.binary())
            .withLimits(limits.get())
            .withSeed(seed)
            .withAccess(access.get());
    spec = spec.withInterrupts(new InterruptSettings(breaker, raiseInCleanup));

    return timeout.map(spec::withTimeout).orElse(spec);
  }
}
