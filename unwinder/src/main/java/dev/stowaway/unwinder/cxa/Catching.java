package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.BeginCatch;
import dev.stowaway.abi.event.UnwindEvent.EndCatch;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.RecordState;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Repair;

/** The entry points with which a handler begins and ends. */
public record Catching(CallFrame frame, Walks walks, ExceptionState state, Releasing releasing) {
  /** {@code __cxa_get_exception_ptr(exception)}, from which a catch by value copies. */
  public void getExceptionPtr() {
    long exception = frame.argument(0);
    long record = records().find(records().inFlight(exception));
    frame.returnValue(record == 0 ? lastAdjusted(exception) : records().caughtAs(record));
  }

  /** {@code __cxa_begin_catch(exception)}. */
  public void beginCatch() {
    frame.returnValue(begin(frame.argument(0)));
  }

  /** Marks an exception in flight as caught, and returns what its record says it is caught as. */
  long begin(long exception) {
    Records records = records();
    long record = state.catchAgain(exception);
    if (record == 0) {
      record = records.find(records.inFlight(exception));
      record = record == 0 ? stashInCaller(exception) : record;
      records.markCaught(record);
      state.caught();
    }
    long adjusted = records.caughtAs(record);
    if (records.listening()) {
      records.report(new BeginCatch(exception, record, frame.site(), adjusted));
    }
    return adjusted;
  }

  /** No landing pad brought a record here, or the scheme has lost it. */
  private long stashInCaller(long exception) {
    Records records = records();
    long record = records.create(exception);
    records.setCaughtAs(record, lastAdjusted(exception));
    FrameCursor caller = walks.callingFrame();
    if (caller.isDescribed() && records.uses(Repair.TERMINATE_RECORD)) {
      records.countStash();
      records.stash(caller, record);
    }
    return record;
  }

  private long lastAdjusted(long exception) {
    ExceptionHeader header = records().header(exception);
    return header.isCxx() ? header.get(Part.ADJUSTED_POINTER) : 0;
  }

  /** {@code __cxa_end_catch()}, which may be entered by a tail call after the epilogue. */
  public void endCatch() {
    Records records = records();
    if (!records.uses(Repair.LATE_RESTORE) && endsRethrowingHandler()) {
      frame.returnVoid();
      return;
    }
    long record = state.endCurrent();
    long exception = record == 0 ? 0 : records.exception(record);
    if (records.listening()) {
      records.report(new EndCatch(exception, record, frame.site()));
    }
    if (record == 0) {
      frame.returnVoid();
    } else {
      records.free(record);
      releasing.afterCatch(exception);
    }
  }

  /** A rethrow that restored the slot at once has left its handler no record to end. */
  private boolean endsRethrowingHandler() {
    Records records = records();
    long record =
        records.find(each -> records.isCaught(each) || records.is(each, RecordState.RETHROWN));
    if (record == 0 || !records.is(record, RecordState.RETHROWN)) {
      return false;
    }
    records.markUnwinding(record);
    if (records.listening()) {
      records.report(new EndCatch(records.port().peek(record), record, frame.site()));
    }
    return true;
  }

  /** A return into a record, whose handler a longjmp has left. Says whether the jump was one. */
  public boolean returnIntoRecord(long target) {
    Records records = records();
    if (!records.uses(Repair.RETURN_INTO_RECORD) || !records.isLive(target)) {
      return false;
    }
    frame.jump(records.port().strip(records.abandon(target, target)));
    return true;
  }

  private Records records() {
    return state.records();
  }
}
