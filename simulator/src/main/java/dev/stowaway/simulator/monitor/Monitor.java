package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.observe.AbiCall;
import dev.stowaway.simulator.observe.AbiObserver;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.traces.format.Step;
import dev.stowaway.unwinder.record.AccessListener;
import dev.stowaway.unwinder.record.AccessListener.Access;
import dev.stowaway.unwinder.record.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks the {@link Invariant}s in one run. Those about exceptions rest on the {@link AbiObserver}
 * alone, and so hold for any runtime. Those about records and borrowed words are a further layer,
 * for the Java schemes. It does not change the run.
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
  private boolean shadowStack;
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

  /** Says whether this monitor also models a {@link ShadowStack}, which slows the run. */
  public Monitor withShadowStack(boolean on) {
    shadowStack = on;
    return this;
  }

  /** The first violation of each invariant, in order. Later ones often follow from the first. */
  public List<Violation> violations() {
    return List.copyOf(violations);
  }

  /** Why some answer could be neither accepted nor refused, if any could not. */
  public Optional<String> undecided() {
    return watch == null ? Optional.empty() : Optional.ofNullable(watch.undecided);
  }

  /** Whether the run stopped in the middle of a call into the runtime. */
  public boolean endedInRuntime() {
    return watch != null && watch.calls.depth() > 0;
  }

  @Override
  public void started(Run run) {
    watch = new Watch(run);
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
    private final JavaCalls calls;
    private final List<Rule> rules = new ArrayList<>();
    private @Nullable Event event;
    private @Nullable String undecided;
    private boolean ended;
    private long framesWalked;

    Watch(Run run) {
      this.run = run;
      calls = new JavaCalls(run.guest());
      AbiObserver observer = run.runtime().observer();
      RightException answers =
          new RightException(
              observer, run.runtime().inspector(), this, reason -> undecided = reason);
      observer.listen(answers);
      observer.listen(new DestroyedOnce(this));
      if (run.runtime() instanceof JavaRuntime runtime) {
        // Each rule may rely on those before it having seen the event.
        RestoredOnce stashes = new RestoredOnce(run, runtime.arena(), calls, this);
        RecordUse records = new RecordUse(run, runtime.arena(), calls, stashes, answers, this);
        observer.listen(records);
        rules.addAll(List.of(stashes, new OwnMemory(run.guest(), runtime, calls, this), records));
        PthreadKeys.of(run, runtime.arena(), calls, this).ifPresent(rules::add);
      }
      run.interrupts()
          .ifPresent(interrupts -> rules.add(interrupts.listen(new WorkDelivery(run, this))));
      if (shadowStack) {
        ShadowStack.Fault fault =
            (detail, pc) ->
                add(
                    Invariant.SHADOW_STACK,
                    detail,
                    event == null ? "return" : Step.kindOf(event),
                    pc);
        rules.add(new ShadowStack(run, fault, reason -> undecided = reason));
      }
      further.forEach(factory -> rules.add(factory.create(run, this)));
    }

    void entered(Operation operation) {
      calls.enter(operation);
      rules.forEach(Rule::entered);
    }

    void event(Event next) {
      event = next;
      for (Rule rule : rules) {
        rule.event(next);
      }
      event = null;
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
      long walked = run.runtime().observer().framesWalked();
      if (windsDown && !violations.isEmpty()) {
        run.machine().spendInstructions((walked - framesWalked) * ACCESS_COST);
      }
      framesWalked = walked;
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
      // After a tail call the site is the call of the catching function, which is all that is left.
      Optional<AbiCall> call = ended ? Optional.empty() : run.runtime().observer().latestCall();
      long pc =
          call.map(each -> run.guest().isa().withinCall(each.returnAddress()))
              .orElse(run.guest().registers().pc());
      add(invariant, detail, moment(call), pc);
    }

    private void add(Invariant invariant, String detail, String moment, long pc) {
      Violation violation =
          new Violation(invariant, detail, moment, run.guest().context(), Site.of(run, pc));
      violations.add(violation);
      if (windsDown) {
        run.machine().limitInstructions(BUDGET_AFTER_VIOLATION);
      }
      listener.accept(violation);
    }

    private String moment(Optional<AbiCall> call) {
      if (event != null) {
        return Step.kindOf(event);
      } else if (calls.depth() > 0 && !ended) {
        return calls.current().operation.key();
      }
      return call.map(each -> Operation.of(each.function()).key())
          .orElse(ended ? "exit" : "release");
    }
  }
}
