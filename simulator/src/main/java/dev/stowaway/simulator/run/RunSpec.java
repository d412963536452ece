package dev.stowaway.simulator.run;

import dev.stowaway.abi.Limits;
import dev.stowaway.simulator.interrupt.InterruptSettings;
import dev.stowaway.support.access.HostAccess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that decides a run, apart from its standard input.
 *
 * @param argv the guest's arguments, its own name first
 * @param schedule takes the place of the seed in deciding which thread runs
 */
public record RunSpec(
    Path program,
    List<String> argv,
    SchemeChoice scheme,
    long seed,
    HostAccess access,
    Limits limits,
    InterruptSettings interrupts,
    Optional<FixedSchedule> schedule) {

  /** The defaults. The guest is told only its file's name, so it runs alike from any folder. */
  public static RunSpec of(Path program) {
    return new RunSpec(
        program,
        List.of(String.valueOf(program.getFileName())),
        SchemeChoice.builtin(SchemeChoice.DEFAULT, Map.of()),
        0,
        HostAccess.NONE,
        Limits.DEFAULT,
        InterruptSettings.DEFAULT,
        Optional.empty());
  }

  public RunSpec withArguments(List<String> arguments) {
    List<String> all = Stream.concat(Stream.of(argv.get(0)), arguments.stream()).toList();
    return new RunSpec(program, all, scheme, seed, access, limits, interrupts, schedule);
  }

  /** The same run of another build of the program. */
  public RunSpec withProgram(Path other) {
    return new RunSpec(other, argv, scheme, seed, access, limits, interrupts, schedule);
  }

  public RunSpec withScheme(SchemeChoice other) {
    return new RunSpec(program, argv, other, seed, access, limits, interrupts, schedule);
  }

  public RunSpec withSeed(long other) {
    return new RunSpec(program, argv, scheme, other, access, limits, interrupts, schedule);
  }

  public RunSpec withAccess(HostAccess other) {
    return new RunSpec(program, argv, scheme, seed, other, limits, interrupts, schedule);
  }

  public RunSpec withLimits(Limits other) {
    return new RunSpec(program, argv, scheme, seed, access, other, interrupts, schedule);
  }

  public RunSpec withInterrupts(InterruptSettings other) {
    return new RunSpec(program, argv, scheme, seed, access, limits, other, schedule);
  }

  public RunSpec withSchedule(FixedSchedule other) {
    return new RunSpec(program, argv, scheme, seed, access, limits, interrupts, Optional.of(other));
  }

  public RunSpec withTimeout(Duration timeout) {
    return withLimits(limits.withTimeout(timeout));
  }
}
