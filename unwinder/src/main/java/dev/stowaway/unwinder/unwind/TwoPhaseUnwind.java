package dev.stowaway.unwinder.unwind;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.Decision;
import dev.stowaway.abi.event.UnwindEvent.SearchFrame;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.frames.FrameCursor;
import dev.stowaway.unwinder.personality.FrameAction;
import dev.stowaway.unwinder.record.Records;

/**
 * The search phase, which chooses a handler, and the cleanup phase, which unwinds to it (Itanium
 * C++ ABI, exception handling, section 1.3).
 */
public record TwoPhaseUnwind(CallFrame frame, Walks walks, Records records, FrameUnwinder frames) {
  /**
   * Runs both phases.
   *
   * @param mayReturn whether to return a reason code if there is no handler. C++ terminates
   *     instead, with the stack still whole.
   */
  public void raise(InFlight exception, boolean mayReturn) {
    if (exception.isForced()) {
      forced().resume(exception);
    } else {
      search(exception, walks.callingFrame(), true, mayReturn);
    }
  }

  /** Goes on after a cleanup. */
  public void resume(InFlight exception) {
    if (exception.isForced()) {
      forced().resume(exception);
    } else {
      unwind(exception, walks.callingFrame());
    }
  }

  /**
   * Phase 1, which changes no frame.
   *
   * @param fromStart whether it begins at the thrower, and so sees every frame on the way
   */
  private void search(InFlight exception, FrameCursor at, boolean fromStart, boolean mayReturn) {
    // With nothing to clean up and no record to abandon, phase 2 need not walk again.
    boolean direct = fromStart;
    for (; at.isDescribed(); walks.toCaller(at)) {
      FrameAction action = frames.examine(exception, at);
      if (action.guestRoutine() != 0) {
        searchInGuest(exception, at, action.guestRoutine(), mayReturn);
        return;
      }
      report(exception, at, action);
      if (action.endsSearch()) {
        found(exception, at, action, direct);
        return;
      }
      direct &= !action.stopsUnwinding() && !frames.holdsRecord(at.slot());
    }
    fail(exception, ReasonCode.END_OF_STACK, mayReturn);
  }

  private void found(InFlight exception, FrameCursor at, FrameAction action, boolean direct) {
    CxxLibrary library = exception.header().library();
    boolean atOnce =
        action.decision() == Decision.TERMINATE && library != null && library.terminatesInSearch();
    if (direct || atOnce) {
      frames.stopAt(exception, at, action);
    } else {
      records.setHandlerFrame(exception.record(), at.cfa());
      unwind(exception, walks.callingFrame());
    }
  }

  private void searchInGuest(InFlight exception, FrameCursor at, long routine, boolean mayReturn) {
    if (abi() == UnwindAbi.EHABI) {
      // The routine knows the handler's frame by this word, which an earlier search may have set.
      exception.header().set(Part.BARRIER_STACK_POINTER, 0);
    }
    frame.push(Continuation.PERSONALITY_SEARCHED);
    frame.setLocal(FrameUnwinder.MAY_RETURN, mayReturn ? 1 : 0);
    frames.askGuest(exception, at, routine, abi().searchPhase(), Continuation.PERSONALITY_SEARCHED);
  }

  /** A personality routine in the guest has answered in phase 1. */
  public void personalitySearched() {
    int answer = (int) frame.result();
    boolean mayReturn = frame.local(FrameUnwinder.MAY_RETURN) != 0;
    InFlight exception = frames.afterGuest();
    FrameCursor at = walks.frameIn(frame.context());
    boolean handles = answer == ReasonCode.HANDLER_FOUND;
    FrameAction action = FrameAction.of(handles ? Decision.HANDLER : Decision.NO_MATCH, 0, 0, 0);
    report(exception, at, action);
    if (handles) {
      found(exception, at, action, false);
    } else if (answer == ReasonCode.CONTINUE_UNWIND) {
      walks.toCaller(at);
      search(exception, at, false, mayReturn);
    } else {
      fail(exception, ReasonCode.FATAL_PHASE1_ERROR, mayReturn);
    }
  }

  /** Phase 2, as far as the next landing pad. */
  private void unwind(InFlight exception, FrameCursor at) {
    for (; at.isDescribed(); frames.leave(exception, at)) {
      FrameAction action = frames.examine(exception, at);
      if (action.guestRoutine() != 0) {
        int phase = abi().cleanupPhase(isHandlerFrame(exception, at));
        frames.askGuest(
            exception, at, action.guestRoutine(), phase, Continuation.PERSONALITY_UNWOUND);
        return;
      } else if (action.stopsUnwinding()) {
        frames.stopAt(exception, at, action);
        return;
      }
    }
    fail(exception, ReasonCode.FATAL_PHASE2_ERROR, false);
  }

  /** A personality routine in the guest has answered in phase 2. */
  public void personalityUnwound() {
    int answer = (int) frame.result();
    InFlight exception = frames.afterGuest();
    FrameCursor at = walks.frameIn(frame.context());
    if (answer == ReasonCode.INSTALL_CONTEXT) {
      frames.landAsGuestSaid(exception, at, isHandlerFrame(exception, at));
    } else if (answer == ReasonCode.CONTINUE_UNWIND) {
      frames.leave(exception, at);
      unwind(exception, at);
    } else {
      fail(exception, ReasonCode.FATAL_PHASE2_ERROR, false);
    }
  }

  private boolean isHandlerFrame(InFlight exception, FrameCursor at) {
    return records.handlerFrame(exception.record()) == at.cfa();
  }

  private void fail(InFlight exception, int reason, boolean mayReturn) {
    if (mayReturn) {
      records.free(exception.record());
      frame.returnValue(abi().failure(reason));
    } else {
      frames.terminator().terminate(exception.record(), TerminateReason.NO_HANDLER);
    }
  }

  private void report(InFlight exception, FrameCursor at, FrameAction action) {
    if (records.listening()) {
      records.report(
          new SearchFrame(
              exception.exception(),
              at.pc(),
              at.cfa(),
              action.decision(),
              action.callSite(),
              action.landingPad(),
              action.selector(),
              action.catchType()));
    }
  }

  public ForcedUnwind forced() {
    return new ForcedUnwind(frame, walks, records, frames);
  }

  private UnwindAbi abi() {
    return UnwindAbi.of(frame.isa());
  }
}
