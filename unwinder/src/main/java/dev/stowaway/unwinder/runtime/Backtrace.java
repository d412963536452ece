package dev.stowaway.unwinder.runtime;

import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.scheme.Repair;

/**
 * {@code _Unwind_Backtrace(trace, argument)}. As in libgcc, the ABI decides whether the trace
 * function also sees the frame at which the tables end.
 */
final class Backtrace {
  // The frame's locals.
  private static final int FUNCTION = 0;
  private static final int ARGUMENT = 1;

  private Backtrace() {}

  static void start(Call call) {
    call.frame.push(Continuation.TRACE_FUNCTION_RAN);
    call.frame.setLocal(FUNCTION, call.argument(0));
    call.frame.setLocal(ARGUMENT, call.argument(1));
    show(call, call.callingFrame());
  }

  static void traceReturned(Call call) {
    if ((int) call.frame.result() != ReasonCode.NO_REASON) {
      call.frame.returnValue(call.dialect().stoppedBacktrace());
      return;
    }
    FrameCursor frame = call.frameIn(call.frame.context());
    if (!frame.isDescribed()) {
      call.frame.returnValue(ReasonCode.END_OF_STACK);
      return;
    }
    if (call.uses(Repair.BACKTRACES)) {
      call.toCaller(frame);
    } else {
      frame.step(call.port.frameAt(frame).loadSlot());
    }
    show(call, frame);
  }

  private static void show(Call call, FrameCursor frame) {
    if (!frame.isDescribed() && !call.dialect().tracesLastFrame()) {
      call.frame.returnValue(call.dialect().endOfTables());
      return;
    }
    long context = call.frame.context();
    frame.save(call.guest.memory(), context);
    call.frame.call(
        call.frame.local(FUNCTION),
        Continuation.TRACE_FUNCTION_RAN,
        context,
        call.frame.local(ARGUMENT));
  }
}
