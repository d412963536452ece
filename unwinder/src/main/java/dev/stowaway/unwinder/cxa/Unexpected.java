package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.cxa.CxxRuntime.Import;
import dev.stowaway.unwinder.personality.Personality;
import dev.stowaway.unwinder.record.ExceptionHeader;
import dev.stowaway.unwinder.record.Records;

/**
 * A violated dynamic exception specification (C++14 [except.unexpected]). The unexpected handler
 * may throw a replacement, which goes on if the specification allows it, and otherwise becomes
 * std::bad_exception if it allows that.
 */
public record Unexpected(CallFrame frame, Personality personality, Termination termination) {
  // The frame's locals.
  private static final int SITE = 0;
  private static final int ORIGINAL = 1;
  private static final int REPLACEMENT = 2;

  /** An address in the copy of the library that was called. */
  private static final int RUNTIME = 3;

  /** An object's pointer into its vtable skips the offset to top and the type_info. */
  private static final int VTABLE_PREFIX_WORDS = 2;

  /** {@code __cxa_call_unexpected(exception)}, from the landing pad of the violating function. */
  public void callUnexpected() {
    long exception = frame.argument(0);
    long site = termination.catching().begin(exception);
    CxxRuntime runtime = termination.runtime();
    frame.push(Continuation.GOT_UNEXPECTED_HANDLER);
    frame.setLocal(SITE, site);
    frame.setLocal(ORIGINAL, exception);
    frame.setLocal(RUNTIME, runtime.object().extent().start());
    ExceptionHeader header = records().header(exception);
    if (header.isCxx() && termination.runtimes().ownerOf(header).unexpectedHandler() != 0) {
      frame.call(header.get(Part.UNEXPECTED_HANDLER), Continuation.UNEXPECTED_HANDLER_RAN);
    } else {
      frame.call(runtime.require(Import.GET_UNEXPECTED), Continuation.GOT_UNEXPECTED_HANDLER);
    }
  }

  public void runHandler() {
    frame.call(frame.result(), Continuation.UNEXPECTED_HANDLER_RAN);
  }

  public void handlerReturned() {
    new Termination(
            frame, termination.walks(), termination.catching(), termination.runtimes(), runtime())
        .without(TerminateReason.UNEXPECTED);
  }

  public void handlerThrew() {
    long replacement = frame.landedException();
    frame.setLocal(REPLACEMENT, replacement);
    if (allows(records().header(replacement).thrownType())) {
      endCatch(Continuation.PASS_ON);
    } else {
      frame.call(
          runtime().require(Import.BEGIN_CATCH), Continuation.CAUGHT_REPLACEMENT, replacement);
    }
  }

  public void caughtReplacement() {
    long badException = runtime().find(Import.BAD_EXCEPTION_TYPE);
    if (badException != 0 && allows(badException)) {
      endCatch(Continuation.DROPPED_REPLACEMENT);
    } else {
      termination.inHandler(
          frame.local(REPLACEMENT), frame.local(ORIGINAL), TerminateReason.UNEXPECTED);
    }
  }

  /** The search for the replacement ended at the runtime's frame, so it starts again from here. */
  public void passOn() {
    long replacement = frame.local(REPLACEMENT);
    boolean forced = records().header(replacement).thrownType() == Personality.FORCED;
    long raise = runtime().require(forced ? Import.RESUME_OR_RETHROW : Import.RAISE_EXCEPTION);
    frame.call(raise, Continuation.NOT_PASSED_ON, replacement);
  }

  public void notPassedOn() {
    termination.catchAndTerminate(frame.local(REPLACEMENT), TerminateReason.NO_HANDLER);
  }

  public void dropOriginal() {
    endCatch(Continuation.DROPPED_ORIGINAL);
  }

  public void allocate() {
    long allocate = runtime().require(Import.ALLOCATE_EXCEPTION);
    frame.call(allocate, Continuation.ALLOCATED, frame.isa().wordSize());
  }

  /** A std::bad_exception is only a vtable pointer, and its destructor does nothing. */
  public void throwBadException() {
    long object = frame.result();
    long vtable = runtime().require(Import.BAD_EXCEPTION_VTABLE);
    int size = frame.isa().wordSize();
    frame.memory().write(object, size, vtable + (long) VTABLE_PREFIX_WORDS * size);
    long type = runtime().require(Import.BAD_EXCEPTION_TYPE);
    frame.call(runtime().require(Import.THROW), Continuation.NOT_PASSED_ON, object, type, 0);
  }

  private boolean allows(long thrown) {
    long violator = records().header(frame.local(ORIGINAL)).thrownType();
    return personality.specificationAllows(frame.local(SITE), violator, thrown);
  }

  /** Ending a catch may run a destructor, so it is a call like any other. */
  private void endCatch(Continuation then) {
    frame.call(runtime().require(Import.END_CATCH), then);
  }

  private CxxRuntime runtime() {
    return termination.runtimes().at(frame.local(RUNTIME));
  }

  private Records records() {
    return termination.walks().records();
  }
}
