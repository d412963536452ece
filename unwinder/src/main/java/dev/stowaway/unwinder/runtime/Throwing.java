package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.UnwindEvent.Origin;
import dev.stowaway.abi.event.UnwindEvent.Rethrow;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.abi.event.UnwindEvent.Throw;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.Personality;
import dev.stowaway.unwinder.scheme.Repair;

/** The entry points that start or continue a flight. */
final class Throwing {
  private Throwing() {}

  /** {@code __cxa_throw(object, type, destructor)}. */
  static void cxaThrow(Call call) {
    throwNew(call, call.argument(0), call.argument(1), call.argument(2));
  }

  static void throwNew(Call call, long object, long type, long destructor) {
    ExceptionHeader header = call.headerOfObject(object);
    header.initialize(type, destructor);
    Flight flight = new Flight(call, header, type);
    long record = call.records.create(header.address());
    announce(flight, record, Origin.CXX);
    flight.raise(record);
  }

  /** {@code __cxa_rethrow()}. */
  static void cxaRethrow(Call call) {
    Records records = call.records;
    // A destructor inside the handler may still ask for the exception, so its record stays.
    boolean keep = call.uses(Repair.LATE_RESTORE);
    long caught = keep ? records.newestCaught() : records.restore(records::isCaught);
    if (caught == 0) {
      Termination.without(call, TerminateReason.NOTHING_TO_RETHROW);
      return;
    }
    Flight flight = Flight.of(call, records.exception(caught));
    if (keep) {
      flyAgain(flight, false);
    } else {
      records.setState(caught, Arena.RETHROWN);
      announceAgain(flight, caught, false);
      flight.raise(caught);
    }
  }

  /** libstdc++'s {@code std::rethrow_exception(pointer)}, whose argument comes by reference. */
  static void rethrowException(Call call) {
    rethrowObject(call, call.port.load(call.argument(0)));
  }

  /** libc++abi's {@code __cxa_rethrow_primary_exception(object)}. */
  static void rethrowPrimary(Call call) {
    if (call.argument(0) == 0) {
      call.frame.returnVoid();
    } else {
      rethrowObject(call, call.argument(0));
    }
  }

  /** All that belongs to a flight is in its record, so no dependent exception is needed. */
  private static void rethrowObject(Call call, long object) {
    flyAgain(Flight.of(call, call.headerOfObject(object).address()), true);
  }

  private static void flyAgain(Flight flight, boolean fromPointer) {
    ExceptionHeader header = flight.header();
    if (header.isCxx()) {
      header.addReferences(1);
    }
    long record = flight.call().records.create(header.address());
    announceAgain(flight, record, fromPointer);
    flight.raise(record);
  }

  /** {@code _Unwind_Resume(exception)}, at the end of a cleanup. */
  static void resume(Call call) {
    flyOn(Flight.of(call, call.argument(0)), takeBack(call, call.argument(0)));
  }

  /**
   * EHABI's {@code __cxa_begin_cleanup(exception)}. Before the runtime's own landings the stash
   * does its work, so this serves only a guest that enters a cleanup by itself.
   */
  static void beginCleanup(Call call) {
    FrameCursor caller = call.callingFrame();
    if (caller.isDescribed()) {
      call.records.stash(caller, takeBack(call, call.argument(0)));
    }
    call.frame.returnValue(caller.isDescribed() ? 1 : 0);
  }

  /**
   * EHABI's {@code __cxa_end_cleanup()}. With no argument to fall back on, the exception is
   * whatever the scheme finds: the newest one in flight.
   */
  static void endCleanup(Call call) {
    Records records = call.records;
    long record = records.restore(each -> !records.isCaught(each));
    if (record == 0) {
      Termination.without(call, TerminateReason.NOTHING_TO_RESUME);
    } else {
      flyOn(Flight.of(call, records.exception(record)), record);
    }
  }

  private static void flyOn(Flight flight, long record) {
    if (flight.thrown() == Personality.FORCED) {
      ForcedUnwind.resume(flight, record);
    } else {
      flight.unwind(record);
    }
  }

  /**
   * Undoes the stash of an exception in flight. If the scheme has lost the record, the argument
   * alone carries the exception on, as it would in a real runtime.
   */
  static long takeBack(Call call, long exception) {
    long record = call.records.restore(call.records.flightOf(exception));
    return record != 0 ? record : call.records.create(exception);
  }

  /** {@code _Unwind_RaiseException(exception)}, which returns if there is no handler. */
  static void raiseException(Call call) {
    ExceptionHeader header = foreignHeader(call);
    header.setStop(0, 0);
    Flight flight = new Flight(call, header, Personality.FOREIGN);
    long record = call.records.create(header.address());
    announce(flight, record, Origin.FOREIGN);
    Flight.Search search = flight.search();
    if (!search.succeeded()) {
      call.records.free(record);
      call.frame.returnValue(call.dialect().endOfTables());
    } else {
      flight.unwind(search, record);
    }
  }

  /** {@code _Unwind_Resume_or_Rethrow(exception)}. */
  static void resumeOrRethrow(Call call) {
    ExceptionHeader header = foreignHeader(call);
    if (header.stopFunction() == 0) {
      raiseException(call);
    } else {
      flyAgain(Flight.of(call, header.address()), false);
    }
  }

  private static ExceptionHeader foreignHeader(Call call) {
    ExceptionHeader header = call.header(call.argument(0));
    if (header.isCxx()) {
      throw new StowawayException(
          "%s throws through a copy of the C++ runtime that has no symbols to intercept; do not strip it, or use --scheme stock"
              .formatted(call.linkage.code().nameAt(call.frame.site())));
    }
    return header;
  }

  static void announce(Flight flight, long record, Origin origin) {
    Call call = flight.call();
    call.observers.countThrow();
    if (call.listening()) {
      ExceptionHeader header = flight.header();
      long object = origin == Origin.CXX ? header.object() : 0;
      call.report(
          new Throw(
              header.address(), record, call.frame.site(), object, flight.typeName(), origin));
    }
  }

  private static void announceAgain(Flight flight, long record, boolean fromPointer) {
    Call call = flight.call();
    call.observers.countThrow();
    if (call.listening()) {
      call.report(
          new Rethrow(
              flight.header().address(),
              record,
              call.frame.site(),
              flight.typeName(),
              fromPointer));
    }
  }
}
