package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.Terminate;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.call.Walks;
import dev.stowaway.unwinder.cxa.CxxRuntime.Import;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.Records;
import dev.stowaway.unwinder.scheme.Repair;
import dev.stowaway.unwinder.unwind.FrameUnwinder;

/**
 * Runs the terminate handler, from a frame of the runtime's own so that a walk from the handler
 * gets through. C++17 [terminate] allows the handler of the throw or the present one, and this
 * chooses as the library does.
 *
 * @param runtime the copy of the library that the guest has called
 */
public record Termination(
    CallFrame frame, Walks walks, Catching catching, CxxRuntimes runtimes, CxxRuntime runtime)
    implements FrameUnwinder.Terminator {
  // The frame's locals.
  private static final int EXCEPTION = 0;
  private static final int REASON = 1;

  /** {@code std::terminate()}. */
  public void terminate() {
    without(TerminateReason.CALLED);
  }

  /** {@code __cxa_call_terminate(exception)}, which g++ 14 calls at a noexcept boundary. */
  public void callTerminate() {
    long exception = frame.argument(0);
    if (exception != 0) {
      catching.begin(exception);
    }
    inHandler(exception, exception, TerminateReason.NOEXCEPT);
  }

  /** An exception has landed in a frame of the runtime that must not be left by one. */
  public void fromLandingPad() {
    catchAndTerminate(frame.landedException(), TerminateReason.NOEXCEPT);
  }

  /** Makes an exception current by the ABI's own call, as a compiled runtime would. */
  void catchAndTerminate(long exception, TerminateReason reason) {
    frame.setLocal(EXCEPTION, exception);
    frame.setLocal(REASON, reason.ordinal());
    frame.call(runtime.require(Import.BEGIN_CATCH), Continuation.CAUGHT_TO_TERMINATE, exception);
  }

  public void caught() {
    long exception = frame.local(EXCEPTION);
    inHandler(exception, exception, TerminateReason.values()[(int) frame.local(REASON)]);
  }

  /**
   * Terminates with a caught exception as the current one ([except.handle]/7).
   *
   * @param decider the exception whose handler runs
   */
  void inHandler(long exception, long decider, TerminateReason reason) {
    report(exception, frame.site(), reason);
    run(decider, true);
  }

  /** Terminates with an exception that no landing pad will see as the current one. */
  @Override
  public void terminate(long record, TerminateReason reason) {
    Records records = walks.records();
    long site = frame.site();
    frame.push(Continuation.GOT_TERMINATE_HANDLER);
    if (records.uses(Repair.TERMINATE_RECORD)) {
      records.markCaught(record);
      records.stash(walks.ownFrame(), record);
    }
    long exception = records.exception(record);
    report(exception, site, reason);
    run(exception, reason == TerminateReason.NOEXCEPT);
  }

  void without(TerminateReason reason) {
    report(0, frame.site(), reason);
    long current = runtime.library().alwaysTerminatesAsAtThrow() ? catching.state().current() : 0;
    boolean own = current != 0 && runtimes.ownerOf(walks.records().header(current)).equals(runtime);
    run(own ? current : 0, true);
  }

  private void report(long exception, long site, TerminateReason reason) {
    if (walks.records().listening()) {
      walks.records().report(new Terminate(exception, site, reason));
    }
  }

  private void run(long exception, boolean asAtThrow) {
    ExceptionHeader header = exception == 0 ? null : walks.records().header(exception);
    CxxRuntime owner = header != null && header.isCxx() ? runtimes.ownerOf(header) : runtime;
    boolean noted =
        header != null
            && header.isCxx()
            && owner.terminateHandler() != 0
            && (asAtThrow || owner.library().alwaysTerminatesAsAtThrow());
    if (header != null && noted) {
      frame.call(header.get(Part.TERMINATE_HANDLER), Continuation.TERMINATE_HANDLER_RAN);
    } else {
      frame.call(owner.require(Import.GET_TERMINATE), Continuation.GOT_TERMINATE_HANDLER);
    }
  }

  public void runHandler() {
    frame.call(frame.result(), Continuation.TERMINATE_HANDLER_RAN);
  }

  /** A terminate handler must neither return nor throw. */
  @Override
  public void abort() {
    frame.call(runtime.require(Import.ABORT), Continuation.ABORT);
  }
}
