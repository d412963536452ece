package dev.stowaway.unwinder.hooks;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.call.Continuation;
import dev.stowaway.unwinder.cxa.CxxRuntime.Import;
import dev.stowaway.unwinder.cxa.Queries;
import java.util.List;

/**
 * A signal handler that uses the runtime, for a program that has none. It has a frame on the
 * guest's stack, with a return-address slot and an unwind entry, like a compiled function.
 */
public enum InjectedHandler {
  /** {@code __cxa_current_exception_type(); std::uncaught_exceptions();} */
  QUERY,
  /** {@code try { throw 0; } catch (...) { query(); } query();} */
  THROW_AND_CATCH;

  /** Any type will do, and a static program has only those that it uses. */
  private static final List<String> TYPES =
      List.of("_ZTIi", "_ZTISt9exception", "_ZTISt9type_info");

  Continuation entry() {
    return this == QUERY ? Continuation.INJECTED_TO_QUERY : Continuation.INJECTED_TO_THROW;
  }

  static void enterToQuery(RuntimeCall call) {
    call.frame().push(Continuation.INJECTED_ASKS);
  }

  static void ask(RuntimeCall call) {
    query(call.queries());
    call.frame().returnVoid();
  }

  static void enterToThrow(RuntimeCall call) {
    CallFrame frame = call.frame();
    long allocate = call.runtime().require(Import.ALLOCATE_EXCEPTION);
    frame.call(allocate, Continuation.INJECTED_ALLOCATED, frame.isa().wordSize());
  }

  static void throwIt(RuntimeCall call) {
    Symbol type =
        TYPES.stream()
            .flatMap(name -> call.code().symbol(name).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    new StowawayException(
                        "the program has no type for a signal handler to throw; link it without stripping symbols"));
    CallFrame frame = call.frame();
    long cxaThrow = call.runtime().require(Import.THROW);
    frame.call(cxaThrow, Continuation.INJECTED_THREW, frame.result(), type.address(), 0);
  }

  static void beginCatch(RuntimeCall call) {
    CallFrame frame = call.frame();
    long beginCatch = call.runtime().require(Import.BEGIN_CATCH);
    frame.call(beginCatch, Continuation.INJECTED_CAUGHT, frame.landedException());
  }

  static void askAndEndCatch(RuntimeCall call) {
    query(call.queries());
    call.frame().call(call.runtime().require(Import.END_CATCH), Continuation.INJECTED_ASKS);
  }

  /** The linker may have dropped these two entry points, so their work is done in place. */
  private static void query(Queries queries) {
    queries.current(Question.CURRENT_TYPE);
    queries.countUncaught();
  }
}
