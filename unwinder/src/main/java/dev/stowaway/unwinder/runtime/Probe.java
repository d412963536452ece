package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.abi.guest.Symbol;
import dev.stowaway.unwinder.runtime.Linkage.Import;
import java.util.List;

/**
 * A signal handler that uses the runtime, for a program that has none. It has a frame on the
 * guest's stack, with a return-address slot and an unwind entry, like a compiled function.
 */
public enum Probe {
  /** {@code __cxa_current_exception_type(); std::uncaught_exceptions();} */
  QUERY,
  /** {@code try { throw 0; } catch (...) { query(); } query();} */
  THROW_AND_CATCH;

  static final String FUNCTION = "signal handler";

  /** Any type will do, and a static program has only those that it uses. */
  private static final List<String> TYPES =
      List.of("_ZTIi", "_ZTISt9exception", "_ZTISt9type_info");

  Continuation entry() {
    return this == QUERY ? Continuation.PROBE_QUERIES : Continuation.PROBE_THROWS;
  }

  static void enterToQuery(Call call) {
    call.frame.push(Continuation.PROBE_ASKS);
  }

  static void ask(Call call) {
    query(call);
    call.frame.returnVoid();
  }

  static void enterToThrow(Call call) {
    long allocate = call.linkage.require(Import.ALLOCATE_EXCEPTION);
    call.frame.call(allocate, Continuation.PROBE_ALLOCATED, call.port.wordSize());
  }

  static void throwIt(Call call) {
    Symbol type =
        TYPES.stream()
            .flatMap(name -> call.linkage.code().symbol(name).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    new StowawayException(
                        "the program has no type for a signal handler to throw; link it without stripping symbols"));
    long cxaThrow = call.linkage.require(Import.THROW);
    call.frame.call(cxaThrow, Continuation.PROBE_THREW, call.frame.result(), type.address(), 0);
  }

  static void beginCatch(Call call) {
    long beginCatch = call.linkage.require(Import.BEGIN_CATCH);
    call.frame.call(beginCatch, Continuation.PROBE_CAUGHT, call.frame.landedException());
  }

  static void askAndEndCatch(Call call) {
    query(call);
    call.frame.call(call.linkage.require(Import.END_CATCH), Continuation.PROBE_ASKS);
  }

  /** The linker may have dropped these two entry points, so their work is done in place. */
  private static void query(Call call) {
    Queries.currentCxx(call, Question.CURRENT_TYPE);
    Queries.countUncaught(call);
  }
}
