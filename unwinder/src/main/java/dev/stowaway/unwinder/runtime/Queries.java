package dev.stowaway.unwinder.runtime;

import dev.stowaway.abi.event.UnwindEvent.Query;
import dev.stowaway.abi.event.UnwindEvent.Question;
import java.util.function.LongPredicate;

/** The entry points that read what a C++ library keeps for each thread. */
final class Queries {
  private Queries() {}

  /** libstdc++'s {@code std::current_exception()}, which returns a class. */
  static void currentException(Call call) {
    long result = call.frame.resultAddress();
    call.port.store(result, shareCurrent(call));
    call.frame.returnValue(result);
  }

  /** libc++abi's {@code __cxa_current_primary_exception()}. */
  static void currentPrimaryException(Call call) {
    call.frame.returnValue(shareCurrent(call));
  }

  /** {@code __cxa_current_exception_type()}. */
  static void currentType(Call call) {
    long exception = currentCxx(call, Question.CURRENT_TYPE);
    call.frame.returnValue(exception == 0 ? 0 : call.header(exception).type());
  }

  /** {@code std::uncaught_exceptions()}. */
  static void uncaughtCount(Call call) {
    call.frame.returnValue(countUncaught(call));
  }

  /** {@code std::uncaught_exception()}. */
  static void anyUncaught(Call call) {
    call.frame.returnValue(countUncaught(call) > 0 ? 1 : 0);
  }

  /**
   * {@code __cxa_get_globals()}: a snapshot in the stack's newest record. It is never read back, so
   * writes to it are lost.
   */
  static void globals(Call call) {
    Census census = Census.take(call);
    Arena arena = call.installation.arena();
    long block =
        census.newest == 0 ? arena.idleSnapshot() : arena.word(census.newest, Arena.SNAPSHOT);
    long current = census.caught == 0 ? 0 : call.records.exception(census.caught);
    long[] snapshot = new long[Arena.SNAPSHOT_WORDS];
    snapshot[0] = current == 0 ? 0 : current + call.linkage.layout().cxaException();
    snapshot[1] = census.uncaught;
    for (int i = 0; i < snapshot.length; i++) {
      call.port.store(arena.word(block, i), snapshot[i]);
    }
    report(call, Question.GLOBALS, current);
    if (census.caught != 0 && ArrayHelpers.uncatchesAt(call.linkage.code(), call.frame.site())) {
      call.records.setState(census.caught, Arena.UNWINDING);
    }
    call.frame.returnValue(block);
  }

  /** The current exception's object with one more reference to it, or 0. */
  private static long shareCurrent(Call call) {
    long exception = currentCxx(call, Question.CURRENT_EXCEPTION);
    if (exception == 0) {
      return 0;
    }
    ExceptionHeader header = call.header(exception);
    header.addReferences(1);
    return header.object();
  }

  static long currentCxx(Call call, Question question) {
    long record = call.records.newestCaught();
    long exception = record == 0 ? 0 : call.records.exception(record);
    report(call, question, exception);
    return exception != 0 && call.header(exception).isCxx() ? exception : 0;
  }

  static long countUncaught(Call call) {
    long count = Census.take(call).uncaught;
    report(call, Question.UNCAUGHT_COUNT, count);
    return count;
  }

  private static void report(Call call, Question question, long answer) {
    if (call.listening()) {
      call.report(new Query(question, call.frame.site(), answer));
    }
  }

  /** Looks at every record of the stack, and accepts none. */
  private static final class Census implements LongPredicate {
    private final Call call;
    private long newest;
    private long caught;
    private long uncaught;

    private Census(Call call) {
      this.call = call;
    }

    static Census take(Call call) {
      Census census = new Census(call);
      call.records.find(census);
      return census;
    }

    @Override
    public boolean test(long record) {
      newest = newest == 0 ? record : newest;
      if (call.records.isCaught(record)) {
        caught = caught == 0 ? record : caught;
      } else if (call.header(call.records.exception(record)).isCxx()) {
        uncaught++;
      }
      return false;
    }
  }
}
