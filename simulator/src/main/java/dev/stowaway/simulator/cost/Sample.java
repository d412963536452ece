package dev.stowaway.simulator.cost;

import dev.stowaway.unwinder.record.Operation;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * What one scenario cost at one depth.
 *
 * @param operations the Java runtime's work; empty under stock
 * @param instructions the guest instructions executed under stock; otherwise 0
 */
public record Sample(int depth, Map<Operation, Counts> operations, long instructions) {
  public long total(ToLongFunction<Counts> counter) {
    return operations.values().stream().mapToLong(counter).sum();
  }
}
