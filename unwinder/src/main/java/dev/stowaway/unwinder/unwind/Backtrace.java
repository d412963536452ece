package dev.stowaway.unwinder.unwind;

import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Repair;

/**
 * {@code _Unwind_Backtrace(trace, argument)}. As in libgcc, the ABI decides whether the trace
 * function also sees the frame at which the tables end.
 */
public record Backtrace(CallFrame frame, Walks walks, Records records) {
  // The frame's locals.
  private static final int FUNCTION = 0;
  private static final int ARGUMENT = 1;

  public void start() {
    frame.push(Continuation.TRACE_FUNCTION_RAN);
    frame.setLocal(FUNCTION, frame.argument(0));
    frame.setLocal(ARGUMENT, frame.argument(1));
    show(walks.callingFrame());
  }

  public void traceReturned() {
    if ((int) frame.result() != ReasonCode.NO_REASON) {
      frame.returnValue(UnwindAbi.of(frame.isa()).failure(ReasonCode.FATAL_PHASE1_ERROR));
      return;
    }
    FrameCursor at = walks.frameIn(frame.context());
    if (!at.isDescribed()) {
      frame.returnValue(ReasonCode.END_OF_STACK);
      return;
    }
    if (records.uses(Repair.BACKTRACES)) {
      walks.toCaller(at);
    } else {
      at.step(records.port().frameAt(at).loadSlot());
    }
    show(at);
  }

  private void show(FrameCursor at) {
    UnwindAbi abi = UnwindAbi.of(frame.isa());
    if (!at.isDescribed() && !abi.tracesLastFrame()) {
      frame.returnValue(abi.failure(ReasonCode.END_OF_STACK));
      return;
    }
    long context = frame.context();
    at.save(frame.memory(), context);
    frame.call(
        frame.local(FUNCTION), Continuation.TRACE_FUNCTION_RAN, context, frame.local(ARGUMENT));
  }
}
