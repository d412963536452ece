package dev.stowaway.simulator.cost;

import dev.stowaway.unwinder.record.Operation;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * What one scenario cost at one depth.
 *
 * @param operations the Java runtime's work; empty for a runtime in the guest
 * @param guest the work of a runtime in the guest; empty for the Java runtime
 * @param instructions with a runtime in the guest, all that the scenario executed; otherwise 0
 */
public record Sample(
    int depth,
    Map<Operation, Counts> operations,
    Map<Operation, GuestCounts> guest,
    long instructions) {
  public GuestCounts guestTotal() {
    return GuestCounts.total(guest.values());
  }

  public long total(ToLongFunction<Counts> counter) {
    return operations.values().stream().mapToLong(counter).sum();
  }
}
