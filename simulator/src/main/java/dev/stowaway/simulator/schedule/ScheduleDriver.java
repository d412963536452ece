package dev.stowaway.simulator.schedule;

import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.MachineEvent.SwitchReason;
import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.abi.guest.Guest;
import dev.stowaway.abi.isa.CortexMException;
import dev.stowaway.emulator.machine.Control;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.simulator.run.Instrument;
import dev.stowaway.simulator.run.JavaRuntime;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.record.AccessListener;
import dev.stowaway.unwinder.record.Operation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stops a run at each step, asks a strategy for a choice, and carries that choice out. */
public final class ScheduleDriver implements Instrument, Controller, AccessListener {
  /** A thread that runs this many instructions while others wait is taken to be spinning. */
  static final long TURN = 50_000;

  private static final int NOBODY = 0;

  /** Receives the accesses and turns of a run. */
  public interface Listener {
    /** The running thread makes an access, after any preemption or injection at that step. */
    default void accessed(ExecutionContext context, ThreadStep access) {}

    /** A thread begins another turn, or a board takes a tick. This may end the run. */
    default void turnBegins() {}
  }

  /** What is known of one thread. */
  private static final class Progress {
    final SpinDetector spin = new SpinDetector();
    int steps;
    ThreadStep last = ThreadStep.of(ThreadStep.Kind.RETURN);
    boolean inHandler;
  }

  private final Strategy strategy;
  private final Listener listener;
  private final Map<Injection, Injector> injectors = new EnumMap<>(Injection.class);
  private final Map<Integer, Progress> threads = new HashMap<>();
  private final List<Deviation> taken = new ArrayList<>();
  private @Nullable Guest guest;
  private @Nullable Control control;
  private int chosen = NOBODY;
  private boolean othersWaited;
  private boolean hadChoice;
  private int preemptions;
  private boolean injecting;

  public ScheduleDriver(Strategy strategy, Set<Injection> injections) {
    this(strategy, injections, new Listener() {});
  }

  public ScheduleDriver(Strategy strategy, Set<Injection> injections, Listener listener) {
    this.strategy = strategy;
    this.listener = listener;
    injections.forEach(each -> injectors.put(each, each.injector(this)));
  }

  /** The driver and its injectors. They must come before a run's other instruments. */
  public List<Instrument> instruments() {
    List<Instrument> all = new ArrayList<>(List.of(this));
    all.addAll(injectors.values());
    return all;
  }

  public List<Deviation> taken() {
    return taken;
  }

  public int preemptions() {
    return preemptions;
  }

  /**
   * Whether the current event is caused by an injection or a chosen tick, and not by the program.
   */
  public boolean isInjecting() {
    return injecting;
  }

  public ThreadStep lastStep(int thread) {
    return progress(thread).last;
  }

  /** The running thread is at a step, and goes on from there when this returns. */
  public void reach(ThreadStep step) {
    Optional<Choice> choice = chooseAt(step);
    if (choice.isPresent() && step.isInCall()) {
      control().suspend(() -> carryOut(choice.get()));
    } else {
      choice.ifPresent(this::carryOut);
    }
  }

  /** The running thread is at a step in the middle of guest code, which cannot wait there. */
  void reachInGuest(ThreadStep step) {
    if (!control().isStopping()) {
      if (step.isAccess()) {
        listener.accessed(context(), step);
      }
      chooseAt(step).ifPresent(choice -> control().afterInstruction(() -> carryOut(choice)));
    }
  }

  private Optional<Choice> chooseAt(ThreadStep step) {
    int thread = runningThread();
    if (progress(thread).inHandler) {
      return Optional.empty();
    }
    List<Choice> choices =
        step.allowsSwitch() ? switches(control().runnable(), thread, thread) : new ArrayList<>();
    if (step.allowsSwitch() && control().canTick()) {
      choices.add(new Choice.Tick(context().task()));
    }
    injectors.values().forEach(injector -> choices.addAll(injector.offers(step)));
    return decide(thread, step, thread, choices);
  }

  /** Enters a signal handler, inside which the thread has no steps. */
  void signal(int number, long handler) {
    progress(runningThread()).inHandler = true;
    control().signal(number, handler);
  }

  Control control() {
    return Objects.requireNonNull(control, "the run has not started");
  }

  @Override
  public void started(Run run) {
    guest = run.guest();
    control = run.machine().controlWith(this);
    if (!(run.runtime() instanceof JavaRuntime)) {
      GuestRuntimeSteps.install(this, run, injectors.containsKey(Injection.SIGNALS));
    }
  }

  @Override
  public EventSink events() {
    return event -> {
      if (event instanceof MachineEvent.HandlerEntry entry
          && entry.number() == CortexMException.SYS_TICK) {
        listener.turnBegins();
      }
    };
  }

  @Override
  public AccessListener accesses() {
    return this;
  }

  @Override
  public void entered(Operation operation) {
    progress(runningThread()).spin.reset();
    reach(ThreadStep.of(ThreadStep.Kind.ENTRY));
  }

  @Override
  public void before(Access access, long address) {
    ThreadStep step = ThreadStep.of(access, address);
    if (progress(runningThread()).spin.isSpinningAt(address) && control().runnable().size() > 1) {
      control().suspend(control()::yieldCpu);
    } else {
      reach(step);
    }
    listener.accessed(context(), step);
  }

  @Override
  public void afterHandler() {
    reach(ThreadStep.of(ThreadStep.Kind.RETURN));
  }

  @Override
  public boolean hadChoice() {
    return hadChoice;
  }

  @Override
  public void beforeSystemCall(String name) {
    reach(new ThreadStep(ThreadStep.Kind.SYSTEM_CALL, 0, name));
  }

  @Override
  public void afterSystemCall(String name) {
    Progress progress = progress(runningThread());
    if (progress.inHandler && name.equals(END_OF_HANDLER)) {
      progress.inHandler = false;
    } else {
      reach(new ThreadStep(ThreadStep.Kind.SYSTEM_RETURN, 0, name));
    }
  }

  @Override
  public int choose(List<Integer> runnable, int previous, SwitchReason reason) {
    listener.turnBegins();
    int next = chosen != NOBODY ? chosen : successor(runnable, previous, reason);
    chosen = NOBODY;
    othersWaited = runnable.size() > 1;
    return next;
  }

  @Override
  public long slice(int thread) {
    return TURN;
  }

  private int successor(List<Integer> runnable, int previous, SwitchReason reason) {
    boolean stopped = reason == SwitchReason.BLOCKED || reason == SwitchReason.EXITED;
    if (reason == SwitchReason.PREEMPTED && !othersWaited) {
      return previous;
    }
    int inTurn =
        runnable.stream().filter(each -> each > previous).findFirst().orElse(runnable.get(0));
    // A thread that yields is not chosen again at once, or a spin would have no end of schedules.
    List<Choice> choices = switches(runnable, inTurn, stopped ? NOBODY : previous);
    ThreadStep step = ThreadStep.of(stopped ? ThreadStep.Kind.STOP : ThreadStep.Kind.YIELD);
    return decide(previous, step, inTurn, choices).orElse(null) instanceof Choice.Switch other
        ? other.thread()
        : inTurn;
  }

  private Optional<Choice> decide(int thread, ThreadStep step, int usual, List<Choice> choices) {
    Progress progress = progress(thread);
    progress.last = step;
    hadChoice |= !choices.isEmpty();
    ChoicePoint point = new ChoicePoint(thread, progress.steps++, step, usual, choices);
    Optional<Choice> choice = strategy.choose(point);
    choice.ifPresent(made -> taken.add(point.with(made)));
    return choice;
  }

  private void carryOut(Choice choice) {
    if (choice instanceof Choice.Switch to) {
      chosen = to.thread();
      preemptions++;
      control().preempt();
    } else if (choice instanceof Choice.Tick) {
      preemptions++;
      injecting = true;
      control().tick();
      injecting = false;
    } else if (choice instanceof Choice.Inject inject) {
      injecting = true;
      Objects.requireNonNull(injectors.get(inject.injection())).inject(inject.variant());
      injecting = false;
    }
  }

  private static List<Choice> switches(List<Integer> runnable, int usual, int excluded) {
    List<Choice> choices = new ArrayList<>();
    for (int thread : runnable) {
      if (thread != usual && thread != excluded) {
        choices.add(new Choice.Switch(thread));
      }
    }
    return choices;
  }

  private int runningThread() {
    return context().thread();
  }

  private ExecutionContext context() {
    return Objects.requireNonNull(guest, "the run has not started").context();
  }

  private Progress progress(int thread) {
    return threads.computeIfAbsent(thread, unused -> new Progress());
  }
}
