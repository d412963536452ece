package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.cxx.AbiFunction;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.abi.event.UnwindEvent.Question;
import dev.stowaway.abi.event.UnwindEvent.TerminateReason;
import dev.stowaway.simulator.observe.AbiCall;
import dev.stowaway.simulator.observe.AbiListener;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.simulator.observe.Activation;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.support.text.Text;
import dev.stowaway.unwinder.record.Arena;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@link Invariant#NOTHING_LEFT}, and what only a Java scheme shows of {@link
 * Invariant#RIGHT_EXCEPTION}: a lost record, which the runtime can do without, and the answers that
 * pass no function of the ABI. It pairs the runtime's records with the observer's activations.
 */
final class RecordUse implements Rule, AbiListener {
  /** The record of an activation, and where it was put. */
  private record Held(long record, @Nullable StashPlace stash) {}

  private final Run run;
  private final Arena arena;
  private final AbiObserver observer;
  private final JavaCalls calls;
  private final RestoredOnce stashes;
  private final RightException answers;
  private final Reporter reporter;
  private final Map<Activation, Held> held = new HashMap<>();

  /** The records that may exist: those of running activations, and of abandoned ones. */
  private final Set<Long> records = new HashSet<>();

  /** What each call is ending, until it is seen whether the scheme has found its record. */
  private final Map<AbiCall, Activation> ending = new HashMap<>();

  RecordUse(
      Run run,
      Arena arena,
      JavaCalls calls,
      RestoredOnce stashes,
      RightException answers,
      Reporter reporter) {
    this.run = run;
    this.arena = arena;
    this.observer = run.runtime().observer();
    this.calls = calls;
    this.stashes = stashes;
    this.answers = answers;
    this.reporter = reporter;
    answers.explainWith(this::cause);
  }

  @Override
  public void ended(AbiCall call, Activation activation) {
    ending.put(call, activation);
  }

  @Override
  public void moved(Activation planned, Activation actual) {
    Optional.ofNullable(held.remove(planned)).ifPresent(record -> held.put(actual, record));
  }

  @Override
  public void event(Event event) {
    if (event instanceof UnwindEvent.Stash) {
      finishEnding();
    } else if (event instanceof UnwindEvent.Landing landing && landing.record() != 0) {
      hold(landing.record());
    } else if (event instanceof UnwindEvent.Rethrow again && !again.fromPointer()) {
      rethrown(again.exception());
    } else if (event instanceof UnwindEvent.BeginCatch begin) {
      beginCatch(begin.record());
    } else if (event instanceof UnwindEvent.EndCatch end) {
      endCatch(end);
    } else if (event instanceof UnwindEvent.Query query && call().isEmpty()) {
      queryInPlace(query);
    } else if (event instanceof UnwindEvent.WriteGlobals write) {
      observer.wroteGlobals(write.exception(), write.uncaught());
    } else if (event instanceof UnwindEvent.Terminate terminate) {
      terminate(terminate);
    } else if (event instanceof UnwindEvent.CallPersonality asked) {
      records.add(asked.record());
    } else if (event instanceof UnwindEvent.Restore restore) {
      records.remove(restore.record());
    } else if (event instanceof UnwindEvent.Abandon abandon) {
      records.remove(abandon.record());
    }
  }

  @Override
  public void left() {
    finishEnding();
  }

  @Override
  public void ended(Outcome outcome) {
    long extra = arena.liveRecords(run.guest().memory()) - records.size() - calls.inAllThreads();
    if (outcome instanceof Outcome.Exited && extra > 0) {
      reporter.report(
          Invariant.NOTHING_LEFT,
          "the program exits with %s that no handler, cleanup or longjmp accounts for"
              .formatted(Text.count(extra, "record")));
    }
  }

  /** The observer's call, if the runtime stands at its entry. */
  private Optional<AbiCall> call() {
    return observer.latestCall().filter(call -> call.entry() == run.guest().registers().pc());
  }

  private void hold(long record) {
    records.add(record);
    observer
        .latestCall()
        .flatMap(AbiCall::propagation)
        .ifPresent(activation -> held.put(activation, new Held(record, calls.current().stash)));
  }

  private void rethrown(long exception) {
    observer
        .latestCall()
        .filter(call -> call.function() == AbiFunction.RETHROW)
        .ifPresent(call -> answers.requireCurrent("throw; found", exception, call.before()));
  }

  private void beginCatch(long record) {
    Optional<Activation> handler = observer.latestCall().flatMap(AbiCall::propagation);
    Held before = handler.map(held::get).orElse(null);
    if (before == null) {
      hold(record);
    } else if (before.record != record) {
      lost("the handler", handler.orElseThrow());
      records.remove(before.record);
      hold(record);
    }
  }

  private void endCatch(UnwindEvent.EndCatch event) {
    AbiCall call = observer.latestCall().orElseThrow();
    Activation handler = ending.get(call);
    long expected = handler == null ? 0 : handler.exception().address();
    Held record = held.get(handler);
    if (event.exception() != expected && !observer.wasWritten(call.state())) {
      answers.refuse("__cxa_end_catch ended", event.exception(), Optional.ofNullable(handler));
    } else if (handler != null
        && record != null
        && event.exception() == expected
        && record.record != event.record()) {
      lost("the handler", handler);
    }
  }

  /** An access to the block of {@code __cxa_get_globals}, or an injected handler's question. */
  private void queryInPlace(UnwindEvent.Query query) {
    if (query.question() == Question.UNCAUGHT_COUNT) {
      answers.requireCount(query.answer(), observer.stateHere());
    } else {
      answers.requireCurrent("the scheme answered", query.answer(), observer.stateHere());
    }
  }

  private void terminate(UnwindEvent.Terminate event) {
    finishEnding();
    StashPlace stash = calls.current().stash;
    if (event.reason() == TerminateReason.NOTHING_TO_RETHROW) {
      rethrown(0);
    } else if (stash != null) {
      hold(stash.event.record());
    }
  }

  /** By the time that an exception moves on or a handler is left, its record must be unlinked. */
  private void finishEnding() {
    // An injected signal handler is no call of the ABI, and ends nothing of the call it interrupts.
    Activation ended =
        observer
            .latestCall()
            .filter(call -> call.entry() == calls.current().entry)
            .map(ending::remove)
            .orElse(null);
    Held record = ended == null ? null : held.get(ended);
    if (ended != null && record != null) {
      if (record.stash != null && !record.stash.restored) {
        if (!ended.isCaught()) {
          lost("the cleanup", ended);
        }
        stashes.requireRestored(record.stash, answers.function(ended));
      }
      held.remove(ended);
      // A rethrow that unlinks its handler's record goes on to use it.
      if (record.stash == null || !record.stash.restored) {
        records.remove(record.record);
      }
    }
  }

  private void lost(String what, Activation activation) {
    answers.report(
        "the scheme has lost the record of %s for %s in %s%s"
            .formatted(
                activation.exception().describe(),
                what,
                answers.function(activation),
                cause(activation)));
  }

  private String cause(Activation activation) {
    Held record = held.get(activation);
    String cause =
        record == null || record.stash == null
            ? "it was never stashed"
            : stashes.fate(record.stash, activation);
    return cause.isEmpty() ? "" : "; " + cause;
  }
}
