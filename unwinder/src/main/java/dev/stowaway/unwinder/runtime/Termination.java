package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent.Terminate;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.runtime.Linkage.Import;
import dev.stowaway.unwinder.scheme.Repair;

/**
 * Runs the terminate handler, from a frame of the runtime's own so that a walk from the handler
 * gets through. It takes the handler that is installed now; C++17 [terminate] leaves open whether
 * that or the one at the throw is called.
 */
final class Termination {
  private Termination() {}

  /** {@code std::terminate()}. */
  static void terminate(Call call) {
    without(call, TerminateReason.CALLED);
  }

  /** {@code __cxa_call_terminate(exception)}, which g++ 14 calls at a noexcept boundary. */
  static void callTerminate(Call call) {
    afterCatching(call, call.argument(0), TerminateReason.NOEXCEPT);
  }

  /** An exception has landed in a frame of the runtime that must not be left by one. */
  static void fromLandingPad(Call call) {
    afterCatching(call, call.frame.landedException(), TerminateReason.NOEXCEPT);
  }

  /** Terminates with a stashed exception as the current one ([except.handle]/7). */
  static void afterCatching(Call call, long exception, TerminateReason reason) {
    if (exception != 0) {
      Catching.begin(call, exception);
    }
    start(call, exception, call.frame.site(), reason);
  }

  /** Terminates with an exception that no landing pad will see as the current one. */
  static void with(Call call, long record, TerminateReason reason) {
    long site = call.frame.site();
    call.frame.push(Continuation.GOT_TERMINATE_HANDLER);
    if (call.uses(Repair.TERMINATE_RECORD)) {
      call.records.setState(record, Arena.CAUGHT);
      call.records.stash(call.ownFrame(), record);
    }
    start(call, call.records.exception(record), site, reason);
  }

  static void without(Call call, TerminateReason reason) {
    start(call, 0, call.frame.site(), reason);
  }

  private static void start(Call call, long exception, long site, TerminateReason reason) {
    if (call.listening()) {
      call.report(new Terminate(exception, site, reason));
    }
    call.frame.call(call.linkage.require(Import.GET_TERMINATE), Continuation.GOT_TERMINATE_HANDLER);
  }

  static void runHandler(Call call) {
    call.frame.call(call.frame.result(), Continuation.TERMINATE_HANDLER_RAN);
  }

  /** A terminate handler must neither return nor throw. */
  static void abort(Call call) {
    call.frame.call(call.linkage.require(Import.ABORT), Continuation.ABORT);
  }
}
