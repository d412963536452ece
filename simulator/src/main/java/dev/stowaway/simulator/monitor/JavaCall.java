package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.unwinder.record.Operation;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One call into the Java runtime, and what the rules about records have noted of it so far. */
final class JavaCall {
  final Operation operation;
  final long entry;

  /** A word that the guest has asked the runtime to fill, or 0. */
  final long resultAddress;

  /**
   * The stores outside the runtime's memory that are still to be explained, with the old values.
   */
  final Map<Long, Long> stores = new LinkedHashMap<>();

  boolean storedRegister;

  /** The last stash that the call made. */
  @Nullable StashPlace stash;

  JavaCall(Guest guest, Operation operation) {
    Registers registers = guest.registers();
    this.operation = operation;
    entry = registers.pc();
    resultAddress =
        operation == Operation.QUERY ? registers.get(guest.isa().calls().indirectResult()) : 0;
  }
}
