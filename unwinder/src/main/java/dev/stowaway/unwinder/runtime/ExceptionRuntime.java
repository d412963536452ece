package dev.stowaway.unwinder.runtime;

import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.StackInspector;
import dev.stowaway.unwinder.scheme.Scheme;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The C++ exception runtime, on one scheme. Between two calls it keeps only what it has decoded
 * from read-only tables.
 */
public final class ExceptionRuntime {
  private final Installation installation;
  private final Scheme scheme;
  private final Observers observers;
  private Linkage linkage;

  public ExceptionRuntime(Installation installation, Scheme scheme, Observers observers) {
    this.installation = installation;
    this.scheme = scheme;
    this.observers = observers;
    linkage = new Linkage(installation);
  }

  /** Shows stacks as this runtime walks them, without cost, events or steps. */
  public StackInspector inspector() {
    return new StackInspector(() -> linkage().tables(), this::returnAddress);
  }

  /**
   * Whether the running thread is in a cleanup: the scheme finds a record that is still unwinding.
   * This costs what a query costs, but no thread switch or signal can come between its steps.
   */
  public boolean isUnwinding() {
    Arena arena = installation.arena();
    MeteredPort port = atomicPort(Operation.QUERY);
    return scheme.find(port, record -> port.load(arena.word(record, Arena.STATE)) != Arena.CAUGHT)
        != 0;
  }

  void enter(EntryPoint entry) {
    perform(entry.step(), entry.operation(), false);
  }

  void enter(Continuation place) {
    perform(place.step, place.operation, place.hasFrame());
  }

  void startThread() {
    // It is no call of the guest's, and happens before the thread can be switched or interrupted.
    scheme.startThread(atomicPort(Operation.OTHER));
  }

  boolean returnInto(long record) {
    observers.accesses().entered(Operation.OTHER);
    boolean handled = Catching.returnIntoRecord(call(Operation.OTHER, false), record);
    observers.accesses().left();
    return handled;
  }

  private void perform(Consumer<Call> step, Operation operation, boolean inFrame) {
    observers.accesses().entered(operation);
    step.accept(call(operation, inFrame));
    observers.accesses().left();
  }

  private MeteredPort atomicPort(Operation operation) {
    Cost cost = observers.meter().cost(operation);
    Supplier<FrameCursor> walks =
        () -> FrameCursor.at(linkage().tables(), installation.guest().registers(), cost);
    return new MeteredPort(installation, linkage(), Observers.UNREAD, cost, walks);
  }

  private Call call(Operation operation, boolean inFrame) {
    return new Call(installation, linkage(), scheme, observers, operation, inFrame);
  }

  private long returnAddress(FrameCursor frame) {
    MeteredPort port =
        new MeteredPort(installation, linkage(), Observers.UNREAD, new Cost(), () -> frame);
    return scheme.returnAddress(port, port.frameAt(frame));
  }

  private Linkage linkage() {
    if (!linkage.isCurrent(installation.guest())) {
      linkage = new Linkage(installation);
    }
    return linkage;
  }
}
