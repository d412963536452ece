package dev.stowaway.simulator.cost;

import java.util.Collection;

/**
 * Work of a runtime in the guest, without that of the allocator and of exceptions' destructors.
 *
 * @param atomicOperations instructions that read and write a word as one step, or try to
 * @param peakStack in bytes, how far one call took the stack pointer under its caller's
 */
public record GuestCounts(
    long calls, long instructions, long atomicOperations, long threadPointerReads, long peakStack) {
  public static final GuestCounts NONE = new GuestCounts(0, 0, 0, 0, 0);

  public static GuestCounts total(Collection<GuestCounts> parts) {
    return parts.stream().reduce(NONE, GuestCounts::plus);
  }

  GuestCounts plus(GuestCounts other) {
    return new GuestCounts(
        calls + other.calls,
        instructions + other.instructions,
        atomicOperations + other.atomicOperations,
        threadPointerReads + other.threadPointerReads,
        Math.max(peakStack, other.peakStack));
  }
}
