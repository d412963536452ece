package dev.stowaway.simulator.cost;

import dev.stowaway.abi.isa.Isa;
import dev.stowaway.programs.compile.RuntimeSize;
import dev.stowaway.simulator.run.SchemeChoice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What one scheme costs on one ISA.
 *
 * @param samples by rising depth; a scenario that the scheme gets wrong has no cost, and is absent
 * @param bytesPerThread the runtime's memory that one more throwing thread writes to
 * @param bytesPerException the record of an active exception, beside the library's own header
 * @param size of a runtime in the guest
 */
public record Costs(
    SchemeChoice scheme,
    Isa isa,
    Map<Scenario, List<Sample>> samples,
    OptionalLong bytesPerThread,
    OptionalLong bytesPerException,
    Optional<RuntimeSize> size) {

  public Optional<Sample> at(Scenario scenario, int depth) {
    return samples.getOrDefault(scenario, List.of()).stream()
        .filter(sample -> sample.depth() == depth)
        .findFirst();
  }
}
