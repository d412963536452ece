package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.MeteredPort;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.unwind.InFlight;
import dev.stowaway.unwinder.unwind.Raising;

/**
 * The entry points with which C++ throws and rethrows.
 *
 * @param runtime the copy of the library that the guest has called
 */
public record Throwing(
    CallFrame frame,
    ExceptionState state,
    CxxRuntime runtime,
    Raising raising,
    Termination termination) {
  /** {@code __cxa_throw(object, type, destructor)}. */
  public void cxaThrow() {
    long type = frame.argument(1);
    ExceptionHeader header =
        ExceptionHeader.ofObject(records().port(), runtime.library(), frame.argument(0));
    header.initialize(type, frame.argument(2));
    // Nothing calls the cleanup function, so any address in this copy serves to name it.
    header.set(Part.CLEANUP, runtime.object().extent().start());
    noteHandlers(header);
    raising.throwNew(new InFlight(header, type, records().create(header.address())));
  }

  /** {@code __cxa_rethrow()}. */
  public void cxaRethrow() {
    Records records = records();
    // A destructor inside the handler may still ask for the exception, so its record stays.
    if (records.uses(Repair.LATE_RESTORE)) {
      long current = state.current();
      if (current != 0) {
        rethrow(records.header(current), false);
        return;
      }
    } else {
      long caught = records.restore(records::isCaught);
      if (caught != 0) {
        records.markRethrown(caught);
        raising.rethrow(
            InFlight.of(records.header(records.exception(caught)), caught), false, false);
        return;
      }
    }
    termination.without(TerminateReason.NOTHING_TO_RETHROW);
  }

  /** libstdc++'s {@code std::rethrow_exception(pointer)}, whose argument comes by reference. */
  public void rethrowException() {
    rethrowObject(records().port().load(frame.argument(0)));
  }

  /** libc++abi's {@code __cxa_rethrow_primary_exception(object)}. */
  public void rethrowPrimary() {
    if (frame.argument(0) == 0) {
      frame.returnVoid();
    } else {
      rethrowObject(frame.argument(0));
    }
  }

  /** A record has what the libraries keep in a dependent exception, so none is needed. */
  private void rethrowObject(long object) {
    ExceptionHeader header = ExceptionHeader.ofObject(records().port(), runtime.library(), object);
    noteHandlers(header);
    rethrow(header, true);
  }

  private void rethrow(ExceptionHeader header, boolean fromPointer) {
    if (header.isCxx()) {
      header.addReferences(1);
    }
    long record = records().create(header.address());
    if (!header.isCxx() && runtime.library() == CxxLibrary.LIBSTDCXX) {
      records().markCounted(record);
    }
    raising.rethrow(InFlight.of(header, record), fromPointer, false);
  }

  /**
   * EHABI's {@code __cxa_begin_cleanup(exception)}, which a personality routine calls before a
   * cleanup. The stash that follows does its work.
   */
  public void beginCleanup() {
    frame.returnValue(1);
  }

  /**
   * EHABI's {@code __cxa_end_cleanup()}. With no argument to fall back on, the exception is
   * whatever the scheme finds: the newest one in flight.
   */
  public void endCleanup() {
    Records records = records();
    long record = records.restore(each -> !records.isCaught(each));
    if (record == 0) {
      termination.without(TerminateReason.NOTHING_TO_RESUME);
    } else {
      raising.unwind().resume(InFlight.of(records.header(records.exception(record)), record));
    }
  }

  /** Both libraries call the handlers that were installed at the throw. */
  private void noteHandlers(ExceptionHeader header) {
    MeteredPort port = records().port();
    if (runtime.terminateHandler() != 0) {
      header.set(Part.TERMINATE_HANDLER, port.load(runtime.terminateHandler()));
    }
    if (runtime.unexpectedHandler() != 0) {
      header.set(Part.UNEXPECTED_HANDLER, port.load(runtime.unexpectedHandler()));
    }
  }

  private Records records() {
    return state.records();
  }
}
