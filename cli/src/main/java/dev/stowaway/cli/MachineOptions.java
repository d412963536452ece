package dev.stowaway.cli;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.Build;
import dev.stowaway.simulator.interrupt.InterruptSettings;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.simulator.run.RunSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that builds and runs one program. */
final class MachineOptions {
  static final String PROGRAM =
      "An ELF file, a .cpp file (compiled first), lesson:NAME or corpus:NAME.";
  static final String ISA =
      "For a source file or lesson: ${COMPLETION-CANDIDATES}. Default: arm64.";
  static final String BUILD = "How to compile a source file, as in x86-64,clang,O0,dynamic.";

  @Option(names = "--isa", paramLabel = "ISA", description = ISA)
  Optional<Isa> isa = Optional.empty();

  @Option(names = "--build", paramLabel = "BUILD", description = BUILD)
  Optional<Build> build = Optional.empty();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides the thread schedule and random bytes. Default: 0.")
  long seed;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "Stop the program after this long.")
  Optional<Duration> timeout = Optional.empty();

  @Option(
      names = "--sysroot",
      paramLabel = "DIR",
      description = "Where a dynamic program's loader and libraries are. Default: Debian's.")
  Optional<Path> sysroot = Optional.empty();

  @Option(
      names = "--library-path",
      paramLabel = "DIR",
      split = ":",
      description = "Further folders with shared libraries that the program may load.")
  List<Path> libraryPath = new ArrayList<>();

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

  Program locate(String program) {
    return Program.locate(program, isa, build, limits.get());
  }

  Program locateWithLines(String program) {
    return Program.locateWithLines(program, isa, build, limits.get());
  }

  RunSpec spec(Program program) {
    RunSpec spec =
        RunSpec.of(program.binary())
            .withLimits(limits.get())
            .withSeed(seed)
            .withLibraryPath(libraryPath);
    spec = spec.withInterrupts(new InterruptSettings(breaker, raiseInCleanup));
    spec = sysroot.map(spec::withSysroot).orElse(spec);
    return timeout.map(spec::withTimeout).orElse(spec);
  }
}
