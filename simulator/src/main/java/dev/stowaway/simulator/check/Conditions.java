package dev.stowaway.simulator.check;

import dev.stowaway.abi.Limit;
import dev.stowaway.abi.Limits;
import dev.stowaway.simulator.run.RunSpec;
import dev.stowaway.support.access.HostAccess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * The settings that all runs of a check share.
 *
 * @param budget the guest instructions that a run may take, which is the same on every host
 * @param timeout on the host's clock, for work that is not counted in instructions
 * @param arguments what each program is given, after its own name
 * @param shadowStack whether the monitor models one
 */
public record Conditions(
    long budget,
    Duration timeout,
    long seed,
    HostAccess access,
    Limits limits,
    List<String> arguments,
    boolean shadowStack) {
  public static final Conditions DEFAULT = new Conditions(500_000_000, Duration.ofMinutes(2), 0);

  /** A run's output is kept in memory. */
  public static final long MAX_OUTPUT = 64 << 20;

  /** With the default limits, no access to the host and no arguments. */
  public Conditions(long budget, Duration timeout, long seed) {
    this(budget, timeout, seed, HostAccess.NONE, Limits.DEFAULT, List.of(), false);
  }

  public Conditions withShadowStack(boolean on) {
    return new Conditions(budget, timeout, seed, access, limits, arguments, on);
  }

  RunSpec spec(Path binary) {
    return asGiven(binary)
        .withLimits(limits.withTimeout(timeout).withDefault(Limit.OUTPUT, MAX_OUTPUT));
  }

  /** The run as the user specified it, without the timeout and output limit that a check adds. */
  RunSpec asGiven(Path binary) {
    return RunSpec.of(binary)
        .withSeed(seed)
        .withAccess(access)
        .withLimits(limits)
        .withArguments(arguments);
  }
}
