package dev.stowaway.unwinder.runtime;

import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.StackInspector;
import dev.stowaway.unwinder.scheme.Scheme;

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

  void enter(EntryPoint entry) {
    entry.step().accept(call(entry.operation(), false));
  }

  void enter(Continuation place) {
    place.step.accept(call(place.operation, true));
  }

  boolean returnInto(long record) {
    return Catching.returnIntoRecord(call(Operation.OTHER, false), record);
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
