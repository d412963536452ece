package dev.stowaway.unwinder.cxa;

import dev.stowaway.abi.cxx.HeaderLayout.Part;
import dev.stowaway.abi.event.UnwindEvent.Query;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.unwinder.call.CallFrame;
import dev.stowaway.unwinder.record.ExceptionHeader;
import java.util.Optional;

/**
 * The entry points that read what a C++ library keeps for each thread.
 *
 * @param runtime the copy of the library that the guest has called
 */
public record Queries(CallFrame frame, ExceptionState state, CxxRuntime runtime) {
  /** libstdc++'s {@code std::current_exception()}, which returns a class. */
  public void currentException() {
    long result = frame.resultAddress();
    state.records().port().store(result, shareCurrent());
    frame.returnValue(result);
  }

  /** libc++abi's {@code __cxa_current_primary_exception()}. */
  public void currentPrimaryException() {
    frame.returnValue(shareCurrent());
  }

  /** {@code __cxa_current_exception_type()}. */
  public void currentType() {
    frame.returnValue(
        ownCurrent(Question.CURRENT_TYPE).map(each -> each.get(Part.TYPE)).orElse(0L));
  }

  /** {@code std::uncaught_exceptions()}. */
  public void uncaughtCount() {
    frame.returnValue(countUncaught());
  }

  /** {@code std::uncaught_exception()}. */
  public void anyUncaught() {
    frame.returnValue(countUncaught() != 0 ? 1 : 0);
  }

  /** The current exception's object with one more reference to it, or 0. */
  private long shareCurrent() {
    Optional<ExceptionHeader> current = ownCurrent(Question.CURRENT_EXCEPTION);
    current.ifPresent(header -> header.addReferences(1));
    return current.map(header -> header.addressOf(Part.OBJECT)).orElse(0L);
  }

  /** The other library's exceptions are as foreign to this one as another language's. */
  private Optional<ExceptionHeader> ownCurrent(Question question) {
    long exception = current(question);
    return exception == 0
        ? Optional.empty()
        : Optional.of(state.records().header(exception))
            .filter(header -> header.library() == runtime.library());
  }

  /** The current exception, or 0. */
  public long current(Question question) {
    return report(question, state.current());
  }

  public long countUncaught() {
    return report(Question.UNCAUGHT_COUNT, state.uncaught());
  }

  private long report(Question question, long answer) {
    if (state.records().listening()) {
      state.records().report(new Query(question, frame.site(), answer));
    }
    return answer;
  }
}
