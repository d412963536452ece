package dev.stowaway.simulator.monitor;

import static dev.stowaway.simulator.monitor.Invariant.NOTHING_LEFT;
import static dev.stowaway.simulator.monitor.Invariant.RIGHT_EXCEPTION;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.names.Names;
import dev.stowaway.unwinder.record.Arena;
import dev.stowaway.unwinder.record.Operation;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@link Invariant#RIGHT_EXCEPTION} and {@link Invariant#NOTHING_LEFT}. It follows cleanups and
 * handlers as the language defines them ([except.handle], [except.uncaught]), for each stack, and
 * compares what the scheme finds.
 */
final class Handlers implements Rule {
  private final Run run;
  private final Arena arena;
  private final Calls calls;
  private final Stacks stacks;
  private final Stashes stashes;
  private final Lifetimes lifetimes;
  private final Reporter reporter;

  /** The records that may exist: those of running activations, and of abandoned ones. */
  private final Map<Long, Activation> byRecord = new HashMap<>();

  /** What each thread has written while nothing was active on its stack. */
  private final Map<Integer, Written> writtenByThread = new HashMap<>();

  Handlers(
      Run run,
      Arena arena,
      Calls calls,
      Stacks stacks,
      Stashes stashes,
      Lifetimes lifetimes,
      Reporter reporter) {
    this.run = run;
    this.arena = arena;
    this.calls = calls;
    this.stacks = stacks;
    this.stashes = stashes;
    this.lifetimes = lifetimes;
    this.reporter = reporter;
  }

  @Override
  public void entered() {
    Call call = calls.current();
    if (call.operation == Operation.RESUME) {
      call.resumed = view().unwinding().findFirst().orElse(null);
    }
  }

  @Override
  public void event(Event event) {
    if (event instanceof UnwindEvent.SlotTest || event instanceof UnwindEvent.SearchFrame) {
      return;
    }
    if (event instanceof MachineEvent.ThreadStart start) {
      stacks.threadStarts(start.child(), start.stackPointer());
    } else if (event instanceof UnwindEvent.Throw) {
      view(); // Before a landing changes the registers.
    } else if (event instanceof UnwindEvent.Stash) {
      endCleanup();
      view();
    } else if (event instanceof UnwindEvent.Rethrow again) {
      rethrow(again);
    } else if (event instanceof UnwindEvent.Landing landing) {
      land(landing);
    } else if (event instanceof UnwindEvent.CallPersonality asked) {
      begin(asked.exception(), asked.record(), stacks.runningFrame());
    } else if (event instanceof UnwindEvent.WriteGlobals write) {
      wrote(write);
    } else if (event instanceof UnwindEvent.BeginCatch begin) {
      beginCatch(begin);
    } else if (event instanceof UnwindEvent.EndCatch end) {
      endCatch(end);
    } else if (event instanceof UnwindEvent.Query query) {
      answer(query);
    } else if (event instanceof UnwindEvent.Terminate terminate) {
      terminate(terminate);
    } else if (event instanceof UnwindEvent.Abandon abandon) {
      Optional.ofNullable(byRecord.remove(abandon.record())).ifPresent(stacks::discard);
    }
  }

  @Override
  public void left() {
    endCleanup();
  }

  @Override
  public void ended(Outcome outcome) {
    long extra = arena.liveRecords(run.guest().memory()) - byRecord.size() - calls.inAllThreads();
    if (outcome instanceof Outcome.Exited && extra > 0) {
      reporter.report(
          NOTHING_LEFT,
          "the program exits with %s that no handler, cleanup or longjmp accounts for"
              .formatted(Text.count(extra, "record")));
    }
  }

  private View view() {
    Call call = calls.current();
    if (call.view == null) {
      call.view = stacks.view(call, calls.suspended() == 0);
    }
    return call.view;
  }

  /** By the time that a resumed flight moves on, the scheme must have taken its record back. */
  private void endCleanup() {
    Activation cleanup = calls.current().resumed;
    if (cleanup != null) {
      calls.current().resumed = null;
      if (cleanup.stash != null && !cleanup.stash.restored) {
        lost("the cleanup", cleanup);
      }
      end(cleanup);
    }
  }

  private void rethrow(UnwindEvent.Rethrow again) {
    Optional<Activation> unwinding =
        view().unwinding().findFirst().filter(each -> each.record == again.record());
    if (unwinding.isPresent()) {
      calls.current().resumed = unwinding.get();
      return;
    }
    Optional<Activation> handler = view().handler();
    // _Unwind_Resume_or_Rethrow names its foreign exception, and needs no handler.
    if (!again.fromPointer() && (handler.isPresent() || lifetimes.at(again.exception()).cxx)) {
      requireCurrent("throw; found", again.exception());
    }
  }

  private void land(UnwindEvent.Landing landing) {
    long from = calls.current().stackPointer;
    // The flight has left these frames, in which a longjmp must have cut a handler short.
    view()
        .active()
        .takeWhile(each -> each.frame.cfa() > from && each.frame.cfa() < landing.cfa())
        .toList()
        .forEach(stacks::discard);
    // Another language's handler has no record, and no end that the runtime sees.
    if (landing.record() != 0) {
      begin(landing.exception(), landing.record(), stacks.runningFrame());
    }
  }

  private void wrote(UnwindEvent.WriteGlobals write) {
    long extra = (int) write.uncaught() - uncaught();
    boolean differs = extra != 0 || write.exception() != current();
    remember(view(), differs ? new Written(write.exception(), extra) : null);
  }

  private void remember(View view, @Nullable Written written) {
    view.active().forEach(each -> each.written = null);
    writtenByThread.remove(run.guest().threadId());
    if (written != null) {
      view.active()
          .findFirst()
          .ifPresentOrElse(
              newest -> newest.written = written,
              () -> writtenByThread.put(run.guest().threadId(), written));
    }
  }

  /** The guest has said what the state is, so that answer is as right as the language's. */
  private Optional<Written> written() {
    return Stream.concat(
            view().active().map(each -> each.written),
            Stream.ofNullable(writtenByThread.get(run.guest().threadId())))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private long current() {
    return view().handler().map(each -> each.exception.address).orElse(0L);
  }

  private long uncaught() {
    return view().unwinding().filter(each -> each.exception.cxx).count();
  }

  private void beginCatch(UnwindEvent.BeginCatch event) {
    Call call = calls.current();
    call.beganCatch = true;
    Activation flight =
        view()
            .unwinding()
            .filter(each -> each.exception.address == event.exception())
            .findFirst()
            .orElse(null);
    if (flight == null && written().isPresent() && current() == event.exception()) {
      remember(view(), null); // The guest took the handler off the list, and now begins it again.
      return;
    } else if (flight == null) {
      flight = begin(event.exception(), event.record(), stacks.callingFrame(call));
    } else if (flight.record != event.record()) {
      lost("the handler", flight);
      byRecord.remove(flight.record, flight);
      adopt(flight, event.record());
    }
    flight.caught = true;
  }

  private void endCatch(UnwindEvent.EndCatch event) {
    Optional<Activation> handler = view().handler();
    if (handler.isPresent() && handler.get().exception.address == event.exception()) {
      if (handler.get().record != event.record()) {
        lost("the handler", handler.get());
      }
    } else {
      requireCurrent("__cxa_end_catch ended", event.exception());
    }
    handler.ifPresent(
        ended -> {
          end(ended);
          lifetimes.handled(ended.exception);
        });
  }

  private void answer(UnwindEvent.Query query) {
    if (query.question() != Question.UNCAUGHT_COUNT) {
      requireCurrent("the scheme answered", query.answer());
      return;
    }
    long expected = uncaught();
    long excess = (int) query.answer() - expected;
    // libstdc++ also counts a foreign exception that has been rethrown.
    if (excess > 0 && (int) query.answer() <= view().unwinding().count()) {
      return;
    }
    if (excess != 0 && written().filter(each -> each.explains(expected, excess)).isPresent()) {
      return;
    }
    // Each interrupted call may have taken effect already, or not yet.
    if (Math.abs(excess) > calls.suspended() && (excess < 0 || view().complete())) {
      String why =
          view().unwinding().map(this::fate).filter(fate -> !fate.isEmpty()).findFirst().orElse("");
      reporter.report(
          RIGHT_EXCEPTION,
          "this stack has %s in flight, but the scheme counted %d%s"
              .formatted(Text.count(expected, "exception"), query.answer(), why));
    }
  }

  private void terminate(UnwindEvent.Terminate event) {
    endCleanup();
    Call call = calls.current();
    if (event.reason() == TerminateReason.NOTHING_TO_RETHROW) {
      requireCurrent("throw; found", 0);
    } else if (event.exception() != 0 && !call.beganCatch) {
      // [except.handle]/7: an implicit handler is active while std::terminate runs.
      long record = call.stash == null ? 0 : call.stash.event.record();
      begin(event.exception(), record, stacks.runningFrame()).caught = true;
    }
  }

  private void requireCurrent(String finding, long found) {
    Optional<Activation> handler = view().handler();
    long expected = current();
    if (found == expected
        || (handler.isEmpty() && !view().complete())
        || isInTransition(found)
        || written().filter(each -> each.current() == found).isPresent()) {
      return;
    }
    String truth =
        handler
            .map(each -> function(each) + " is handling " + lifetimes.describe(expected))
            .orElse("no handler is active on this stack");
    reporter.report(
        RIGHT_EXCEPTION,
        "%s, but %s %s%s"
            .formatted(
                truth, finding, lifetimes.describe(found), handler.map(this::fate).orElse("")));
  }

  /** A signal handler may see a catch begun or ended by the call that it has interrupted. */
  private boolean isInTransition(long found) {
    return calls.interrupted().anyMatch(call -> mayMakeCurrent(call, found));
  }

  private boolean mayMakeCurrent(Call call, long exception) {
    if (call.operation == Operation.END_CATCH) {
      Optional<Activation> outer = view().active().filter(each -> each.caught).skip(1).findFirst();
      return exception == outer.map(each -> each.exception.address).orElse(0L);
    }
    boolean terminating = call.stash != null && call.stash.event.exception() == exception;
    return terminating || view().unwinding().anyMatch(each -> each.exception.address == exception);
  }

  private void lost(String what, Activation activation) {
    reporter.report(
        RIGHT_EXCEPTION,
        "the scheme has lost the record of %s for %s in %s%s"
            .formatted(
                lifetimes.describe(activation.exception.address),
                what,
                function(activation),
                fate(activation)));
  }

  private String fate(Activation activation) {
    String fate =
        activation.stash == null
            ? "it was never stashed"
            : stashes.fate(activation.stash, activation);
    return fate.isEmpty() ? "" : "; " + fate;
  }

  private Activation begin(long exception, long record, GuestFrame frame) {
    Activation activation = stacks.begin(lifetimes.at(exception), frame, view());
    adopt(activation, record);
    return activation;
  }

  private void adopt(Activation activation, long record) {
    activation.record = record;
    activation.stash = calls.current().stash;
    byRecord.put(record, activation);
  }

  private void end(Activation activation) {
    if (activation.stash != null && !activation.stash.restored) {
      stashes.requireRestored(activation.stash, function(activation));
    }
    if (activation.written != null) {
      remember(activation.outer, activation.written);
    }
    stacks.end(activation);
    byRecord.remove(activation.record, activation);
  }

  private String function(Activation activation) {
    return Names.function(run.runtime().inspector().code().nameAt(activation.frame.pc()));
  }
}
