package dev.stowaway.simulator.cost;

import dev.stowaway.programs.compile.RuntimeSize;
import dev.stowaway.simulator.run.Program;
import dev.stowaway.unwinder.record.Operation;
import java.util.Map;
import java.util.Optional;

/**
 * What a runtime in the guest cost in one run.
 *
 * @param bytesOfFunctionsRun see {@link GuestProfiler#bytesOfFunctionsRun}
 * @param size empty unless the program was linked here, and statically
 */
public record GuestProfile(
    Map<Operation, GuestCounts> operations, long bytesOfFunctionsRun, Optional<RuntimeSize> size) {
  /** Asked when the run is over. */
  public static GuestProfile of(GuestProfiler profiler, Program program) {
    return new GuestProfile(profiler.take(), profiler.bytesOfFunctionsRun(), program.runtimeSize());
  }
}
