package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.memory.Memory;
import dev.stowaway.unwinder.cxa.WrittenStates;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.StackInspector;
import dev.stowaway.unwinder.record.MeteredPort;
import dev.stowaway.unwinder.record.Observers;
import dev.stowaway.unwinder.record.Operation;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Scheme;

/**
 * The C++ exception runtime, on one scheme. Between two calls it keeps only what it has decoded
 * from read-only tables.
 */
public final class ExceptionRuntime {
  private final RuntimeHooks hooks;
  private final Scheme scheme;
  private final Observers observers;
  private LinkedCode linked;

  public ExceptionRuntime(RuntimeHooks hooks, Scheme scheme, Observers observers) {
    this.hooks = hooks;
    this.scheme = scheme;
    this.observers = observers;
    linked = LinkedCode.of(hooks, null);
  }

  /** Shows stacks as this runtime walks them, without cost, events or steps. */
  public StackInspector inspector() {
    return new StackInspector(() -> linked().tables(), this::returnAddress);
  }

  /**
   * Whether the running thread is in a cleanup: the scheme finds a record that is still unwinding.
   * This costs what a query costs, but no thread switch or signal can come between its steps.
   */
  public boolean isUnwinding() {
    Records records = atomic(Operation.QUERY, Observers.UNREAD).records();
    return records.find(record -> !records.isCaught(record)) != 0;
  }

  void enter(EntryPoint entry, boolean inFrame) {
    observers.accesses().entered(entry.operation());
    entry.step().accept(call(entry.operation(), inFrame));
    observers.accesses().left();
  }

  /**
   * The block of {@code __cxa_get_globals}. An access to it is one instruction, and so one step.
   */
  Memory globals() {
    observers.meter().cost(Operation.QUERY).traps++;
    return atomic(Operation.QUERY, observers.withoutSteps()).globals();
  }

  void startThread() {
    // It is no call of the guest's, and happens before the thread can be switched or interrupted.
    Records records = atomic(Operation.OTHER, Observers.UNREAD).records();
    scheme.startThread(records.port());
    Guest guest = hooks.guest();
    new WrittenStates(records)
        .startThread(guest.registers().get(guest.isa().registers().stackPointer()));
  }

  boolean returnInto(long record) {
    observers.accesses().entered(Operation.OTHER);
    boolean handled = call(Operation.OTHER, false).catching().returnIntoRecord(record);
    observers.meter().cost(Operation.OTHER).traps += handled ? 1 : 0;
    observers.accesses().left();
    return handled;
  }

  private RuntimeCall call(Operation operation, boolean inFrame) {
    Cost cost = observers.meter().cost(operation);
    if (!inFrame) {
      cost.calls++;
    }
    return new RuntimeCall(linked(), scheme, observers, cost, inFrame);
  }

  private RuntimeCall atomic(Operation operation, Observers told) {
    return new RuntimeCall(linked(), scheme, told, observers.meter().cost(operation), true);
  }

  private long returnAddress(FrameCursor frame) {
    MeteredPort port =
        new MeteredPort(
            linked().tables(), hooks.arena(), Observers.UNREAD, new Cost(), () -> frame);
    return scheme.returnAddress(port, port.frameAt(frame));
  }

  private LinkedCode linked() {
    if (!linked.isCurrent()) {
      linked = LinkedCode.of(hooks, linked);
    }
    return linked;
  }
}
