package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent.Origin;
import dev.stowaway.unwinder.frames.Finding;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.frames.Personality;

/**
 * Unwinding with no search phase, in which a stop function sees each frame first (Itanium C++ ABI,
 * exception handling, section 1.3). That function usually ends it by a longjmp, so the flight has a
 * record only while it is in a landing pad.
 */
final class ForcedUnwind {
  // The frame's locals.
  private static final int EXCEPTION = 0;
  private static final int MAY_RETURN = 1;

  private static final int VERSION = 1;
  private static final int UA_FORCE_UNWIND = 8;
  private static final int UA_END_OF_STACK = 16;

  private ForcedUnwind() {}

  /** {@code _Unwind_ForcedUnwind(exception, stop, argument)}. */
  static void start(Call call) {
    ExceptionHeader header = call.header(call.argument(0));
    header.setStop(call.argument(1), call.argument(2));
    Throwing.announce(new Flight(call, header, Personality.FORCED), 0, Origin.FORCED);
    begin(call, header, true);
  }

  /** Goes on after a cleanup or a rethrow, to which there is no returning. */
  static void resume(Flight flight, long record) {
    flight.call().records.free(record);
    begin(flight.call(), flight.header(), false);
  }

  private static void begin(Call call, ExceptionHeader header, boolean mayReturn) {
    call.frame.push(Continuation.STOP_FUNCTION_RAN);
    call.frame.setLocal(EXCEPTION, header.address());
    call.frame.setLocal(MAY_RETURN, mayReturn ? 1 : 0);
    askStopFunction(call, header, call.callingFrame());
  }

  private static void askStopFunction(Call call, ExceptionHeader header, FrameCursor frame) {
    long context = call.frame.context();
    frame.save(call.guest.memory(), context);
    call.frame.call(
        header.stopFunction(),
        Continuation.STOP_FUNCTION_RAN,
        VERSION,
        call.dialect().cleanupPhase()
            | UA_FORCE_UNWIND
            | (frame.isDescribed() ? 0 : UA_END_OF_STACK),
        call.dialect().classByAddress() ? header.address() : header.exceptionClass(),
        header.address(),
        context,
        header.stopArgument());
  }

  static void stopReturned(Call call) {
    if ((int) call.frame.result() != ReasonCode.NO_REASON) {
      fail(call, call.dialect().stoppedUnwind());
      return;
    }
    FrameCursor frame = call.frameIn(call.frame.context());
    if (!frame.isDescribed()) {
      fail(call, ReasonCode.END_OF_STACK);
      return;
    }
    ExceptionHeader header = call.header(call.frame.local(EXCEPTION));
    Flight flight = new Flight(call, header, Personality.FORCED);
    Finding finding = flight.examine(frame);
    if (finding.stopsUnwinding()) {
      flight.stopAt(frame, finding, call.records.create(header.address()));
    } else {
      flight.leave(frame);
      askStopFunction(call, header, frame);
    }
  }

  private static void fail(Call call, int reason) {
    if (call.frame.local(MAY_RETURN) != 0) {
      call.frame.returnValue(reason);
    } else {
      Termination.abort(call);
    }
  }
}
