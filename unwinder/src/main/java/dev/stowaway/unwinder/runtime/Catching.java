package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent.BeginCatch;
import dev.stowaway.abi.event.UnwindEvent.EndCatch;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.scheme.Repair;

/** The entry points with which a handler begins and ends. */
final class Catching {
  private Catching() {}

  /** {@code __cxa_get_exception_ptr(exception)}, from which a catch by value copies. */
  static void getExceptionPtr(Call call) {
    long exception = call.argument(0);
    long record = call.records.find(call.records.flightOf(exception));
    call.frame.returnValue(
        record == 0 ? lastAdjusted(call, exception) : call.records.caughtAs(record));
  }

  /** {@code __cxa_begin_catch(exception)}. */
  static void beginCatch(Call call) {
    call.frame.returnValue(begin(call, call.argument(0)));
  }

  /** Marks an exception's flight as caught, and returns what its record says it is caught as. */
  static long begin(Call call, long exception) {
    Records records = call.records;
    long record = records.find(records.flightOf(exception));
    if (record == 0) {
      // No landing pad brought it here, or the scheme has lost it: the caller takes a new record.
      record = records.create(exception);
      records.setCaughtAs(record, lastAdjusted(call, exception));
      FrameCursor caller = call.callingFrame();
      if (caller.isDescribed() && call.uses(Repair.TERMINATE_RECORD)) {
        records.stash(caller, record);
      }
    }
    records.setState(record, Arena.CAUGHT);
    long adjusted = records.caughtAs(record);
    if (call.listening()) {
      call.report(new BeginCatch(exception, record, call.frame.site(), adjusted));
    }
    return adjusted;
  }

  private static long lastAdjusted(Call call, long exception) {
    ExceptionHeader header = call.header(exception);
    return header.isCxx() ? header.adjustedPointer() : 0;
  }

  /** {@code __cxa_end_catch()}, which may be entered by a tail call after the epilogue. */
  static void endCatch(Call call) {
    Records records = call.records;
    if (!call.uses(Repair.LATE_RESTORE) && endsRethrowingHandler(call)) {
      call.frame.returnVoid();
      return;
    }
    // A handler that is left by a throw ends while that newer exception is stashed in its frame.
    boolean caughtOnly = call.uses(Repair.END_NEWEST_CAUGHT);
    long record = records.restore(each -> !caughtOnly || records.isCaught(each));
    long exception = record == 0 ? 0 : records.exception(record);
    if (call.listening()) {
      call.report(new EndCatch(exception, record, call.frame.site()));
    }
    if (record == 0) {
      call.frame.returnVoid();
    } else {
      records.free(record);
      Release.afterCatch(call, exception);
    }
  }

  /** A rethrow that restored the slot at once has left its handler no record to end. */
  private static boolean endsRethrowingHandler(Call call) {
    Records records = call.records;
    long record = records.find(each -> records.state(each) != Arena.UNWINDING);
    if (record == 0 || records.state(record) != Arena.RETHROWN) {
      return false;
    }
    records.setState(record, Arena.UNWINDING);
    if (call.listening()) {
      long exception = call.guest.memory().read(record, call.port.wordSize());
      call.report(new EndCatch(exception, record, call.frame.site()));
    }
    return true;
  }

  /** A return into a record, whose handler a longjmp has left. Says whether the jump was one. */
  static boolean returnIntoRecord(Call call, long target) {
    if (!call.uses(Repair.RETURN_INTO_RECORD) || !call.records.isLive(target)) {
      return false;
    }
    call.guest.registers().jump(call.port.strip(call.records.abandon(target, target)));
    return true;
  }
}
