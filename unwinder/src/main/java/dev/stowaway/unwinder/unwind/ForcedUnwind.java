package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.personality.FrameAction;
import dev.stowaway.unwinder.personality.Personality;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.RecordState;
import dev.stowaway.unwinder.record.Records;

/**
 * Unwinding with no search phase, in which a stop function sees each frame first (Itanium C++ ABI,
 * exception handling, section 1.3). That function usually ends it by a longjmp, so the exception
 * has no record while that function runs.
 */
public record ForcedUnwind(CallFrame frame, Walks walks, Records records, FrameUnwinder frames) {
  private static final int UA_END_OF_STACK = 16;

  /** The local that carries {@link RecordState#COUNTED} from one record to the next. */
  private static final int COUNTED = 2;

  void start(ExceptionHeader header) {
    begin(header, true, false);
  }

  private void begin(ExceptionHeader header, boolean mayReturn, boolean counted) {
    frame.push(Continuation.STOP_FUNCTION_RAN);
    frame.setLocal(FrameUnwinder.EXCEPTION, header.address());
    frame.setLocal(FrameUnwinder.MAY_RETURN, mayReturn ? 1 : 0);
    frame.setLocal(COUNTED, counted ? 1 : 0);
    askStopFunction(header, walks.callingFrame());
  }

  /** Goes on after a cleanup or a rethrow, neither of which can be returned to. */
  void resume(InFlight exception) {
    boolean counted = records.is(exception.record(), RecordState.COUNTED);
    records.free(exception.record());
    begin(exception.header(), false, counted);
  }

  private void askStopFunction(ExceptionHeader header, FrameCursor at) {
    long context = frame.context();
    at.save(frame.memory(), context);
    frame.call(
        header.get(Part.STOP_FUNCTION),
        Continuation.STOP_FUNCTION_RAN,
        UnwindAbi.VERSION,
        phase() | (at.isDescribed() ? 0 : UA_END_OF_STACK),
        abi().classArgument(header),
        header.address(),
        context,
        header.get(Part.STOP_ARGUMENT));
  }

  public void stopReturned() {
    if ((int) frame.result() != ReasonCode.NO_REASON) {
      fail(abi().failure(ReasonCode.FATAL_PHASE2_ERROR));
      return;
    }
    FrameCursor at = walks.frameIn(frame.context());
    if (!at.isDescribed()) {
      fail(ReasonCode.END_OF_STACK);
      return;
    }
    ExceptionHeader header = records.header(frame.local(FrameUnwinder.EXCEPTION));
    FrameAction action = frames.examine(new InFlight(header, Personality.FORCED, 0), at);
    if (action.guestRoutine() != 0) {
      frames.askGuest(
          withRecord(header), at, action.guestRoutine(), phase(), Continuation.PERSONALITY_FORCED);
    } else if (action.stopsUnwinding()) {
      frames.stopAt(withRecord(header), at, action);
    } else {
      goOn(header, at);
    }
  }

  /** A personality routine in the guest has answered. */
  public void personalityReturned() {
    int answer = (int) frame.result();
    InFlight exception = frames.afterGuest();
    FrameCursor at = walks.frameIn(frame.context());
    if (answer == ReasonCode.INSTALL_CONTEXT) {
      frames.landAsGuestSaid(exception, at, false);
      return;
    }
    records.free(exception.record());
    if (answer == ReasonCode.CONTINUE_UNWIND) {
      goOn(exception.header(), at);
    } else {
      fail(abi().failure(ReasonCode.FATAL_PHASE2_ERROR));
    }
  }

  private InFlight withRecord(ExceptionHeader header) {
    long record = records.create(header.address());
    if (frame.local(COUNTED) != 0) {
      records.markCounted(record);
    }
    return new InFlight(header, Personality.FORCED, record);
  }

  private void goOn(ExceptionHeader header, FrameCursor at) {
    frames.leave(new InFlight(header, Personality.FORCED, 0), at);
    askStopFunction(header, at);
  }

  private void fail(int reason) {
    if (frame.local(FrameUnwinder.MAY_RETURN) != 0) {
      frame.returnValue(reason);
    } else {
      frames.terminator().abort();
    }
  }

  private int phase() {
    return abi().cleanupPhase(false) | UnwindAbi.FORCE_UNWIND;
  }

  private UnwindAbi abi() {
    return UnwindAbi.of(frame.isa());
  }
}
