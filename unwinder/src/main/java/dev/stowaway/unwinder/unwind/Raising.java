package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.Origin;
import dev.stowaway.abi.event.UnwindEvent.Rethrow;
import dev.stowaway.abi.event.UnwindEvent.Throw;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.personality.Personality;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.Records;

/** The {@code _Unwind_*} functions that start or continue a two-phase unwind. */
public record Raising(CallFrame frame, Records records, TwoPhaseUnwind unwind) {
  /** {@code _Unwind_RaiseException(exception)}, which returns if there is no handler. */
  public void raiseException() {
    ExceptionHeader header = records.header(frame.argument(0));
    if (header.isCxx()) {
      // Another language has caught it and passes it on, with the reference that it had.
      rethrow(InFlight.of(header, records.takeBack(header.address())), false, true);
      return;
    }
    header.set(Part.STOP_FUNCTION, 0);
    InFlight exception =
        new InFlight(header, Personality.FOREIGN, records.create(header.address()));
    announce(exception, Origin.FOREIGN);
    unwind.raise(exception, true);
  }

  /** {@code _Unwind_Resume_or_Rethrow(exception)}. */
  public void resumeOrRethrow() {
    ExceptionHeader header = records.header(frame.argument(0));
    if (header.thrownType() == Personality.FORCED) {
      rethrow(InFlight.of(header, records.create(header.address())), false, false);
    } else {
      raiseException();
    }
  }

  /** {@code _Unwind_Resume(exception)}, at the end of a cleanup. */
  public void resume() {
    long exception = frame.argument(0);
    unwind.resume(InFlight.of(records.header(exception), records.takeBack(exception)));
  }

  /** {@code _Unwind_ForcedUnwind(exception, stop, argument)}. */
  public void forcedUnwind() {
    ExceptionHeader header = records.header(frame.argument(0));
    header.set(Part.STOP_FUNCTION, frame.argument(1));
    header.set(Part.STOP_ARGUMENT, frame.argument(2));
    announce(new InFlight(header, Personality.FORCED, 0), Origin.FORCED);
    unwind.forced().start(header);
  }

  /** Throws a new C++ exception. */
  public void throwNew(InFlight exception) {
    announce(exception, Origin.CXX);
    unwind.raise(exception, false);
  }

  /** Throws an exception that has been thrown or made before. */
  public void rethrow(InFlight exception, boolean fromPointer, boolean mayReturn) {
    records.countThrow();
    if (records.listening()) {
      records.report(
          new Rethrow(
              exception.exception(),
              exception.record(),
              frame.site(),
              typeOf(exception),
              fromPointer));
    }
    unwind.raise(exception, mayReturn);
  }

  private void announce(InFlight exception, Origin origin) {
    records.countThrow();
    if (records.listening()) {
      long object = origin == Origin.CXX ? exception.header().addressOf(Part.OBJECT) : 0;
      records.report(
          new Throw(
              exception.exception(),
              exception.record(),
              frame.site(),
              object,
              typeOf(exception),
              origin));
    }
  }

  private String typeOf(InFlight exception) {
    return unwind.frames().personality().nameOf(exception.thrown());
  }
}
