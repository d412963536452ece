package dev.stowaway.simulator.monitor;

import static dev.stowaway.abi.Spelling.hex;
import static dev.stowaway.simulator.monitor.Invariant.DESTROYED_ONCE;

import dev.stowaway.abi.cxx.CxxLibrary;
import dev.stowaway.abi.cxx.HeaderLayout;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.event.UnwindEvent.Origin;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.names.Names;
import dev.stowaway.unwinder.record.Operation;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * {@link Invariant#DESTROYED_ONCE}. The last exception_ptr destroys an object in the guest's own
 * code, with no event, so an object that was ever shared is not required to be destroyed.
 */
final class Lifetimes implements Rule {
  private final Guest guest;
  private final Calls calls;
  private final Reporter reporter;
  private final NavigableMap<Long, Life> byAddress = new TreeMap<>();

  /** Both libraries' headers begin and end in the same places. */
  private final HeaderLayout layout;

  private int count;

  Lifetimes(Run run, Calls calls, Reporter reporter) {
    this.guest = run.guest();
    this.calls = calls;
    this.reporter = reporter;
    layout = CxxLibrary.LIBSTDCXX.layout(guest.isa());
  }

  /** The exception at an address. One that was never thrown counts as foreign. */
  Life at(long exception) {
    Life life = byAddress.get(exception);
    return life != null ? life : begin(exception, "", false);
  }

  /** As in "exception 2 (int, thrown on thread 1)". */
  String describe(long exception) {
    Life life = byAddress.get(exception);
    if (life == null) {
      return exception == 0 ? "none" : hex(exception) + ", which is no exception";
    }
    return "exception %d (%s, thrown on thread %d)"
        .formatted(life.number, life.cxx ? Names.type(life.type) : "foreign", life.thread);
  }

  boolean isInHeader(long address) {
    long lowest = address - layout.offset(HeaderLayout.Part.OBJECT);
    return byAddress
        .subMap(lowest, false, address - layout.offset(HeaderLayout.Part.ALLOCATION), true)
        .values()
        .stream()
        .anyMatch(life -> life.cxx || life.address <= address);
  }

  @Override
  public void event(Event event) {
    if (event instanceof UnwindEvent.Throw thrown) {
      thrown(thrown);
    } else if (event instanceof UnwindEvent.Rethrow again && again.fromPointer()) {
      Life life = byAddress.get(again.exception());
      // make_exception_ptr builds an exception without a throw, perhaps where an old one was.
      boolean same = life != null && (life.uses > 0 || isSameObject(life, again));
      (same ? at(again.exception()) : begin(again.exception(), again.type(), true)).shared = true;
    } else if (event instanceof UnwindEvent.Query query && sharesAnswer(query)) {
      at(query.answer()).shared = true;
    } else if (event instanceof UnwindEvent.Release release) {
      released(at(release.exception()));
    }
  }

  private static boolean isSameObject(Life life, UnwindEvent.Rethrow again) {
    return life.shared && !life.destroyed && life.type.equals(again.type());
  }

  private boolean sharesAnswer(UnwindEvent.Query query) {
    Question question = query.question();
    return (question == Question.CURRENT_EXCEPTION || question == Question.GLOBALS)
        && byAddress.containsKey(query.answer());
  }

  private void thrown(UnwindEvent.Throw event) {
    Life old = byAddress.get(event.exception());
    if (old != null && old.cxx && old.uses > 0) {
      reporter.report(
          DESTROYED_ONCE,
          "%s is still in use, and its memory has gone to a new one"
              .formatted(describe(old.address)));
    }
    begin(event.exception(), event.type(), event.origin() == Origin.CXX);
  }

  private Life begin(long exception, String type, boolean cxx) {
    Life life = new Life(++count, exception, type, cxx, guest.threadId());
    byAddress.put(exception, life);
    return life;
  }

  private void released(Life life) {
    // A call of _Unwind_DeleteException is the guest's own decision.
    if (calls.current().operation == Operation.END_CATCH && (life.destroyed || life.uses > 0)) {
      String when = life.destroyed ? "a second time" : "while a handler or cleanup still uses it";
      reporter.report(DESTROYED_ONCE, describe(life.address) + " is destroyed " + when);
    }
    life.destroyed = true;
  }

  /** A handler has ended, and with the last one the exception must go. */
  void handled(Life life) {
    if (life.cxx && life.uses == 0 && !life.shared) {
      calls.current().doomed = life;
    }
  }

  @Override
  public void left() {
    Life doomed = calls.current().doomed;
    if (doomed != null && !doomed.destroyed) {
      reporter.report(
          DESTROYED_ONCE,
          describe(doomed.address) + " is not destroyed when its last handler ends");
    }
  }
}
