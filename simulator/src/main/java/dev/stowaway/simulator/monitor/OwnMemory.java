package dev.stowaway.simulator.monitor;

import static dev.stowaway.abi.Spelling.hex;
import static dev.stowaway.simulator.monitor.Invariant.OWN_MEMORY;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.memory.MemoryFault;
import dev.stowaway.simulator.observe.ThrownExceptions;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.unwinder.record.AccessListener.Access;
import dev.stowaway.unwinder.record.Meter;

/**
 * {@link Invariant#OWN_MEMORY}. The runtime owns its arena, its thread-local block and the headers
 * of exceptions. Any other word becomes a slot by being named in a stash: whether the guest still
 * needed that word is for the other invariants, and the program's output, to show.
 */
final class OwnMemory implements Rule {
  private final Guest guest;
  private final AddressRange arena;
  private final Meter meter;
  private final JavaCalls calls;
  private final ThrownExceptions exceptions;
  private final Reporter reporter;

  OwnMemory(Guest guest, JavaRuntime runtime, JavaCalls calls, Reporter reporter) {
    this.guest = guest;
    this.arena = runtime.arena().extent();
    this.meter = runtime.meter();
    this.calls = calls;
    this.exceptions = runtime.observer().exceptions();
    this.reporter = reporter;
  }

  @Override
  public void access(Access access, long address) {
    if (access == Access.LOAD || arena.contains(address)) {
      return;
    }
    if (address == 0) {
      calls.current().storedRegister = true;
    } else if (!isThreadStorage(address)) {
      try {
        long old = guest.memory().read(address, guest.isa().wordSize());
        calls.current().stores.putIfAbsent(address, old);
      } catch (MemoryFault unmapped) {
        report(address);
      }
    }
  }

  /** Only now is it known which exception and which slots the call was about. */
  @Override
  public void left() {
    JavaCall call = calls.current();
    for (long address : call.stores.keySet()) {
      if (address != call.resultAddress && !exceptions.isInHeader(address)) {
        report(address);
      }
    }
  }

  private boolean isThreadStorage(long address) {
    if (meter.total(cost -> cost.threadLocalAccesses) == 0) {
      return false; // Asking would make the machine map a block that the scheme never wanted.
    }
    long start = guest.threadStorage();
    return new AddressRange(start, start + Guest.THREAD_STORAGE_SIZE).contains(address);
  }

  private void report(long address) {
    reporter.report(
        OWN_MEMORY,
        "the runtime wrote to %s, which is neither its own memory nor the slot that a record names"
            .formatted(hex(address)));
  }
}
