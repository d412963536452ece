package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.unwinder.frames.Cost;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.Personality;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.scheme.Scheme;

/** One trip from the guest into the runtime. Nothing in it outlives the trip. */
final class Call {
  final Installation installation;
  final Guest guest;
  final Linkage linkage;
  final Scheme scheme;
  final Observers observers;
  final CallFrame frame;
  final MeteredPort port;
  final Records records;
  private final Cost cost;

  Call(
      Installation installation,
      Linkage linkage,
      Scheme scheme,
      Observers observers,
      Operation operation,
      boolean inFrame) {
    this.installation = installation;
    this.guest = installation.guest();
    this.linkage = linkage;
    this.scheme = scheme;
    this.observers = observers;
    cost = observers.meter().cost(operation);
    frame = new CallFrame(installation, inFrame);
    port = new MeteredPort(installation, linkage, observers, cost, this::ownFrame);
    records = new Records(this);
    if (!inFrame) {
      cost.calls++;
    }
  }

  long argument(int index) {
    return frame.argument(index);
  }

  Dialect dialect() {
    return Dialect.of(guest.isa());
  }

  boolean uses(Repair repair) {
    return scheme.uses(repair);
  }

  boolean listening() {
    return observers.events().listening();
  }

  void report(Event event) {
    observers.events().accept(event);
  }

  Personality personality() {
    return linkage.tables().personality();
  }

  ExceptionHeader header(long exception) {
    return new ExceptionHeader(port, linkage.layout(), exception);
  }

  ExceptionHeader headerOfObject(long object) {
    return ExceptionHeader.ofObject(port, linkage.layout(), object);
  }

  /** Starts a walk at the runtime's own frame. */
  FrameCursor ownFrame() {
    return frame.isPushed()
        ? FrameCursor.at(linkage.tables(), guest.registers(), cost)
        : FrameCursor.atEntry(linkage.tables(), guest.registers(), cost);
  }

  /** Starts a walk at the frame that called the runtime. */
  FrameCursor callingFrame() {
    FrameCursor cursor = ownFrame();
    toCaller(cursor);
    return cursor;
  }

  /** Takes up the walk in an {@code _Unwind_Context}. */
  FrameCursor frameIn(long context) {
    return FrameCursor.load(linkage.tables(), guest.registers(), cost, context);
  }

  /** Moves a walk on by the return address that the scheme gives. */
  boolean toCaller(FrameCursor cursor) {
    return cursor.step(scheme.returnAddress(port, port.frameAt(cursor)));
  }
}
