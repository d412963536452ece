package dev.stowaway.simulator.check;

import dev.stowaway.emulator.Limits;
import dev.stowaway.simulator.run.RunSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What is the same for every run of a check.
 *
 * @param budget the guest instructions that a run may take, which is the same on every host
 * @param timeout on the host's clock, for work that the budget does not see
 */
public record Conditions(
    long budget, Duration timeout, long seed, Optional<Path> sysroot, List<Path> libraryPath) {
  public static final Conditions DEFAULT =
      new Conditions(500_000_000, Duration.ofMinutes(2), 0, Optional.empty(), List.of());

  /** A run's output is kept in memory. */
  public static final long MAX_OUTPUT = 64 << 20;

  RunSpec spec(Path binary) {
    Limits usual = Limits.DEFAULT;
    RunSpec spec =
        RunSpec.of(binary)
            .withSeed(seed)
            .withLibraryPath(libraryPath)
            .withLimits(
                new Limits(Optional.of(timeout), usual.memoryBytes(), usual.threads(), MAX_OUTPUT));
    return sysroot.map(spec::withSysroot).orElse(spec);
  }

  /** The options that make {@code stowaway run} do the same. */
  List<String> arguments() {
    return arguments(seed, sysroot, libraryPath);
  }

  public static List<String> arguments(long seed, Optional<Path> sysroot, List<Path> libraryPath) {
    List<String> words = new ArrayList<>();
    if (seed != 0) {
      words.add("--seed=" + seed);
    }
    sysroot.ifPresent(folder -> words.add("--sysroot=" + folder));
    libraryPath.forEach(folder -> words.add("--library-path=" + folder));
    return words;
  }
}
