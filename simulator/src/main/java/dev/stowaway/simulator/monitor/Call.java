package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.guest.FunctionEntry;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.abi.isa.CallingConvention;
import dev.stowaway.unwinder.record.Operation;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One call into the runtime, and what the rules have noted about it so far. */
final class Call {
  final Operation operation;
  final long entry;
  final long stackPointer;

  /** Otherwise guest code has returned to a frame of the runtime's own. */
  final boolean fromGuest;

  /** Where the call returns to; {@link Stashes} replaces a record by what it displaced. */
  long returnAddress;

  /** A word that the guest has asked the runtime to fill, or 0. */
  final long resultAddress;

  /**
   * The stores outside the runtime's memory that are still to be explained, with the old values.
   */
  final Map<Long, Long> stores = new LinkedHashMap<>();

  boolean storedRegister;

  /** The stack as it stood when a rule first needed it. */
  @Nullable View view;

  /** The last stash that the call made. */
  @Nullable Stash stash;

  /** The cleanup that the call ends, until the rules have seen whether its record was found. */
  @Nullable Activation resumed;

  boolean beganCatch;

  /** An exception whose last handler the call has ended, until it is destroyed. */
  @Nullable Life doomed;

  Call(Guest guest, Operation operation, boolean isAccess) {
    Registers registers = guest.registers();
    CallingConvention calls = guest.isa().calls();
    this.operation = operation;
    entry = registers.pc();
    stackPointer = registers.get(guest.isa().registers().stackPointer());
    fromGuest = !isAccess && guest.code().isText(entry);
    if (fromGuest) {
      returnAddress = new FunctionEntry(guest).returnAddress();
    }
    resultAddress = operation == Operation.QUERY ? registers.get(calls.indirectResult()) : 0;
  }
}
