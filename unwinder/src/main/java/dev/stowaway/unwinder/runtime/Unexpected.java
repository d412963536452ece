package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.unwinder.runtime.Linkage.Import;

/**
 * A violated dynamic exception specification (C++14 [except.unexpected]). The unexpected handler
 * may throw a replacement, which flies on if the specification allows it, and otherwise becomes
 * std::bad_exception if it allows that.
 */
final class Unexpected {
  // The frame's locals.
  private static final int SITE = 0;
  private static final int ORIGINAL = 1;
  private static final int REPLACEMENT = 2;

  /** An object's pointer into its vtable skips the offset to top and the type_info. */
  private static final int VTABLE_PREFIX_WORDS = 2;

  private Unexpected() {}

  /** {@code __cxa_call_unexpected(exception)}, from the landing pad of the violating function. */
  static void callUnexpected(Call call) {
    long exception = call.argument(0);
    long site = Catching.begin(call, exception);
    call.frame.push(Continuation.GOT_UNEXPECTED_HANDLER);
    call.frame.setLocal(SITE, site);
    call.frame.setLocal(ORIGINAL, exception);
    call.frame.call(
        call.linkage.require(Import.GET_UNEXPECTED), Continuation.GOT_UNEXPECTED_HANDLER);
  }

  static void runHandler(Call call) {
    call.frame.call(call.frame.result(), Continuation.UNEXPECTED_HANDLER_RAN);
  }

  static void handlerReturned(Call call) {
    Termination.without(call, TerminateReason.UNEXPECTED);
  }

  static void handlerThrew(Call call) {
    long replacement = call.frame.landedException();
    long badException = call.linkage.find(Import.BAD_EXCEPTION_TYPE);
    if (allows(call, call.header(replacement).thrownType())) {
      call.frame.setLocal(REPLACEMENT, replacement);
      endCatch(call, Continuation.PASS_ON);
    } else if (badException != 0 && allows(call, badException)) {
      Catching.begin(call, replacement);
      endCatch(call, Continuation.DROPPED_REPLACEMENT);
    } else {
      Termination.afterCatching(call, replacement, TerminateReason.UNEXPECTED);
    }
  }

  /** The search for the replacement ended at the runtime's frame, so it starts again from here. */
  static void passOn(Call call) {
    long replacement = call.frame.local(REPLACEMENT);
    Flight.of(call, replacement).raise(Throwing.takeBack(call, replacement));
  }

  static void dropOriginal(Call call) {
    endCatch(call, Continuation.DROPPED_ORIGINAL);
  }

  static void allocate(Call call) {
    long allocate = call.linkage.require(Import.ALLOCATE_EXCEPTION);
    call.frame.call(allocate, Continuation.ALLOCATED, call.port.wordSize());
  }

  /** A std::bad_exception is only a vtable pointer, and its destructor does nothing. */
  static void throwBadException(Call call) {
    long object = call.frame.result();
    long vtable = call.linkage.require(Import.BAD_EXCEPTION_VTABLE);
    call.port.store(object, vtable + (long) VTABLE_PREFIX_WORDS * call.port.wordSize());
    Throwing.throwNew(call, object, call.linkage.require(Import.BAD_EXCEPTION_TYPE), 0);
  }

  private static boolean allows(Call call, long thrown) {
    long violator = call.header(call.frame.local(ORIGINAL)).thrownType();
    return call.personality().specificationAllows(call.frame.local(SITE), violator, thrown);
  }

  /** Ending a catch may run a destructor, so it is a call like any other. */
  private static void endCatch(Call call, Continuation then) {
    call.frame.call(call.linkage.require(Import.END_CATCH), then);
  }
}
