package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.format.Step;
import dev.stowaway.unwinder.record.AccessListener;
import dev.stowaway.unwinder.record.AccessListener.Access;
import dev.stowaway.unwinder.record.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks the {@link Invariant}s in one run. It keeps a model of its own, built from events and
 * accesses, and never asks the scheme anything. It does not change the run, and under {@code stock}
 * it has nothing to watch.
 *
 * <p>A call into the runtime may be suspended at any access while other threads, or a signal
 * handler on the same thread, make calls of their own.
 */
public final class Monitor implements Instrument {
  private static final long BUDGET_AFTER_VIOLATION = 10_000_000;

  /** In instructions. A runaway recursion does little in the guest, and ever longer walks here. */
  private static final long ACCESS_COST = 20;

  private final List<Rule.Factory> further;
  private final Consumer<Violation> listener;
  private final List<Violation> violations = new ArrayList<>();
  private boolean windsDown;
  private @Nullable Watch watch;

  public Monitor() {
    this(List.of(), violation -> {});
  }

  /**
   * A monitor with more to do.
   *
   * @param further rules to check beside the standard ones
   * @param listener is told of each of {@link #violations} as it is found
   */
  public Monitor(List<Rule.Factory> further, Consumer<Violation> listener) {
    this.further = List.copyOf(further);
    this.listener = listener;
  }

  /**
   * A monitor that ends the run some time after a violation: late enough to show what comes of it,
   * though a damaged guest may never end by itself. It counts the runtime's accesses against the
   * machine's limit of instructions.
   */
  public static Monitor windingDown(Consumer<Violation> listener) {
    Monitor monitor = new Monitor(List.of(), listener);
    monitor.windsDown = true;
    return monitor;
  }

  /** The first violation of each invariant, in order. Later ones often follow from the first. */
  public List<Violation> violations() {
    return List.copyOf(violations);
  }

  /** Whether the run stopped in the middle of a call into the runtime. */
  public boolean endedInRuntime() {
    return watch != null && watch.calls.depth() > 0;
  }

  @Override
  public void started(Run run) {
    if (run.runtime() instanceof JavaRuntime runtime) {
      watch = new Watch(run, runtime);
    }
  }

  @Override
  public EventSink events() {
    return event -> {
      if (watch != null) {
        watch.event(event);
      }
    };
  }

  @Override
  public AccessListener accesses() {
    return new AccessListener() {
      @Override
      public void before(Access access, long address) {
        if (watch != null) {
          watch.access(access, address);
        }
      }

      @Override
      public void entered(Operation operation) {
        if (watch != null) {
          watch.entered(operation);
        }
      }

      @Override
      public void left() {
        if (watch != null) {
          watch.left();
        }
      }
    };
  }

  @Override
  public void ended(Run run, Outcome outcome) {
    if (watch != null) {
      watch.ended(outcome);
    }
  }

  /** The rules of a run that has started, and the moment that they are looking at. */
  private final class Watch implements Rule.Reporter {
    private final Run run;
    private final Calls calls;
    private final Stashes stashes;
    private final List<Rule> rules = new ArrayList<>();
    private @Nullable Event event;
    private boolean ended;

    Watch(Run run, JavaRuntime runtime) {
      this.run = run;
      calls = new Calls(run.guest());
      Lifetimes lifetimes = new Lifetimes(run, calls, this);
      Writes writes = new Writes(run.guest(), runtime, calls, lifetimes, this);
      stashes = new Stashes(run, runtime.arena(), calls, this);
      Stacks stacks = new Stacks(run, stashes);
      // Each rule may rely on those before it having seen the event.
      rules.add(stashes);
      rules.add(writes);
      rules.add(lifetimes);
      rules.add(new Handlers(run, runtime.arena(), calls, stacks, stashes, lifetimes, this));
      run.interrupts().ifPresent(interrupts -> rules.add(interrupts.listen(new Ledger(run, this))));
      Keys.of(run, runtime.arena(), calls, this).ifPresent(rules::add);
      further.forEach(factory -> rules.add(factory.create(run, this)));
    }

    void entered(Operation operation) {
      calls.enter(operation);
      rules.forEach(Rule::entered);
    }

    void event(Event next) {
      boolean access =
          next instanceof UnwindEvent.WriteGlobals
              || (next instanceof UnwindEvent.Query && !calls.isAtEntry());
      if (access) {
        calls.enterAccess();
      }
      event = next;
      for (Rule rule : rules) {
        rule.event(next);
      }
      event = null;
      if (access) {
        calls.leave();
      }
    }

    void access(Access access, long address) {
      if (windsDown) {
        run.machine().spendInstructions(ACCESS_COST);
      }
      for (Rule rule : rules) {
        rule.access(access, address);
      }
    }

    void left() {
      rules.forEach(Rule::left);
      calls.leave();
    }

    void ended(Outcome outcome) {
      ended = true;
      rules.forEach(rule -> rule.ended(outcome));
    }

    @Override
    public void report(Invariant invariant, String detail) {
      if (violations.stream().anyMatch(each -> each.invariant().equals(invariant))) {
        return;
      }
      boolean inCall = !ended && calls.depth() > 0;
      long pc = inCall ? site(calls.current()) : run.guest().registers().pc();
      Violation violation =
          new Violation(
              invariant, detail, moment(inCall), run.guest().threadId(), Site.of(run, pc));
      violations.add(violation);
      if (windsDown) {
        run.machine().limitInstructions(BUDGET_AFTER_VIOLATION);
      }
      listener.accept(violation);
    }

    /** After a tail call that is the call of the catching function, which is all that is left. */
    private long site(Call call) {
      return call.fromGuest ? run.guest().isa().withinCall(call.returnAddress) : call.entry;
    }

    private String moment(boolean inCall) {
      if (event != null) {
        return Step.kindOf(event);
      }
      return inCall ? calls.current().operation.key() : "exit";
    }
  }
}
