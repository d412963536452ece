package dev.stowaway.emulator.linux.process;

import static dev.stowaway.emulator.platform.InstructionBudget.TRAP_COST;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.MachineEvent.SwitchReason;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.abi.guest.Registers;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.platform.InstructionBudget;
import dev.stowaway.emulator.platform.SchedulingPolicy;
import dev.stowaway.emulator.platform.ThreadScheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Shares the one CPU among threads, in slices that are counted in instructions. */
public final class Scheduler implements ThreadScheduler {
  /** The budget of a non-preemptible thread, which runs on even if its slice has ended. */
  private static final long NON_PREEMPTIBLE_BUDGET = 10_000;

  /** Null unless the program uses breaker words. */
  private @Nullable Breakers breakers;

  private final TreeMap<Integer, LinuxThread> threads = new TreeMap<>();
  private final List<Runnable> startHandlers = new ArrayList<>();
  private final ProcessClock clock;
  private final InstructionBudget budget;
  private final BiConsumer<LinuxThread, LinuxThread> switchContext;
  private final EventSink events;
  private @Nullable SchedulingPolicy policy;
  private Function<Registers, List<String>> backtrace = registers -> List.of();
  private LinuxThread current = new LinuxThread(1);
  private int lastNumber = 1;
  private long sliceLeft;
  private boolean yielding;
  private boolean slicesAlways;

  /** The process's CPU time when the current thread got the CPU. */
  private long runningSince;

  Scheduler(
      ProcessClock clock,
      InstructionBudget budget,
      BiConsumer<LinuxThread, LinuxThread> switchContext,
      EventSink events) {
    this.clock = clock;
    this.budget = budget;
    this.switchContext = switchContext;
    this.events = events;
    threads.put(current.number, current);
  }

  @Override
  public void setPolicy(SchedulingPolicy newPolicy) {
    policy = newPolicy;
  }

  @Override
  public void onThreadStart(Runnable handler) {
    startHandlers.add(handler);
  }

  @Override
  public void backtraceWith(Function<Registers, List<String>> newBacktrace) {
    backtrace = newBacktrace;
  }

  public void useBreakers(Breakers newBreakers) {
    breakers = newBreakers;
  }

  public @Nullable Breakers breakers() {
    return breakers;
  }

  boolean slicesAlways() {
    return slicesAlways;
  }

  public void sliceAlways() {
    slicesAlways = true;
  }

  public LinuxThread current() {
    return current;
  }

  /** The threads that have not exited, oldest first. */
  public Collection<LinuxThread> threads() {
    return threads.values();
  }

  public Optional<LinuxThread> thread(int number) {
    return Optional.ofNullable(threads.get(number));
  }

  /** Finds a thread by the id that the guest knows, where 0 means the running one. */
  public Optional<LinuxThread> withTid(int tid) {
    return tid == 0 ? Optional.of(current) : thread(tid - GuestProcess.PID + 1);
  }

  public long cpuTime(LinuxThread thread) {
    return thread.cpuTime + (thread == current ? clock.busy() - runningSince : 0);
  }

  public LinuxThread newThread() {
    LinuxThread thread = new LinuxThread(++lastNumber);
    threads.put(thread.number, thread);
    if (breakers != null) {
      breakers.started(thread.number);
    }
    return thread;
  }

  /** Blocks the running system call. The result is a placeholder for the call to return. */
  public long block(Wait wait) {
    current.wait = wait;
    return 0;
  }

  @Override
  public void markProgress() {
    current.position++;
    if (Objects.requireNonNull(policy).preemptsAfterStep(current.number)) {
      sliceLeft = 0;
    }
  }

  @Override
  public void preempt() {
    sliceLeft = 0;
  }

  public boolean currentContinues() {
    return current.wait == null && !current.exited && !yielding;
  }

  @Override
  public List<Integer> runnable() {
    return isNonPreemptible() ? List.of(current.number) : candidates();
  }

  private List<Integer> candidates() {
    if (isNonPreemptible() && current.wait == null && !current.exited) {
      return List.of(current.number);
    }
    List<Integer> runnable = new ArrayList<>();
    for (LinuxThread thread : threads.values()) {
      if (thread.canRun(clock.now()) || mustPoll(thread)) {
        runnable.add(thread.number);
      }
    }
    return runnable;
  }

  @Override
  public void yieldCpu() {
    yielding = true;
    sliceLeft = 0;
  }

  public void exit() {
    if (breakers != null) {
      breakers.exited();
    }
    current.exited = true;
    threads.remove(current.number);
  }

  public void chargeTrap() {
    sliceLeft -= TRAP_COST;
    budget.spend(TRAP_COST);
    if (clock.hasTimers() || threads.size() > 1) {
      clock.work(TRAP_COST);
    }
  }

  /** Accounts for a thread that has used all of its budget, at a nanosecond an instruction. */
  public void endSlice() {
    clock.work(budget());
    budget.spend(budget());
    sliceLeft = 0;
  }

  /** A budget slows the engine, so a thread that nothing could interrupt runs without one. */
  public long budget() {
    if (preemptive()) {
      return budget.within(isNonPreemptible() ? NON_PREEMPTIBLE_BUDGET : sliceLeft);
    }
    return budget.remaining();
  }

  /** Makes a thread that can run the current one, and returns whether there is any. */
  public boolean dispatch() {
    budget.check();
    if (current.wait == null
        && !current.exited
        && (sliceLeft > 0 || !preemptive() || isNonPreemptible())) {
      return true;
    }
    List<Integer> runnable = candidates();
    if (runnable.isEmpty()) {
      return false;
    }
    SchedulingPolicy chooser = Objects.requireNonNull(policy);
    SwitchReason reason = switchReason();
    LinuxThread next = thread(chooser.choose(runnable, current.number, reason)).orElseThrow();
    sliceLeft = chooser.slice(next.number);
    yielding = false;
    if (next != current) {
      LinuxThread previous = current;
      switchContext.accept(previous, next);
      previous.cpuTime = cpuTime(previous);
      runningSince = clock.busy();
      current = next;
      if (events.listening()) {
        events.accept(
            new MachineEvent.ThreadSwitch(previous.number, next.number, reason, previous.position));
      }
    }
    if (breakers != null) {
      breakers.running(current.number);
    }
    if (!current.hasRun) {
      current.hasRun = true;
      startHandlers.forEach(Runnable::run);
    }
    return true;
  }

  /** Advances time to the next deadline or timer. With none, returns false for a deadlock. */
  public boolean idle() {
    if (breakers != null && breakers.running(BreakerEvent.NO_THREAD)) {
      return true; // The bits that the machine now holds may wake a thread.
    }
    long next = clock.nextTimer();
    for (LinuxThread thread : threads.values()) {
      next = Math.min(next, Objects.requireNonNull(thread.wait).deadline());
    }
    if (next != ProcessClock.NEVER) {
      clock.advanceTo(next);
    }
    return next != ProcessClock.NEVER;
  }

  public boolean isNonPreemptible() {
    return breakers != null && breakers.current().mask() == MaskLevel.NON_PREEMPTIBLE;
  }

  /** Describes a deadlock, in which every thread waits. */
  public Outcome deadlock(IntFunction<Registers> registersOf) {
    List<Outcome.WaitingThread> waiting = new ArrayList<>();
    for (LinuxThread thread : threads.values()) {
      String waitsFor = Objects.requireNonNull(thread.wait).waitsFor().get();
      List<String> functions = backtrace.apply(registersOf.apply(thread.number));
      waiting.add(new Outcome.WaitingThread(thread.number, waitsFor, functions));
    }
    return new Outcome.Deadlocked(List.copyOf(waiting));
  }

  /** Whether a waiting thread should get the CPU in order to poll its breaker word. */
  private boolean mustPoll(LinuxThread thread) {
    return breakers != null
        && thread.polling.isPollPoint
        && thread.polling.seen != breakers.posted()
        && breakers.alerts(thread.number);
  }

  /** Whether threads run in slices, which then account for the time that instructions take. */
  boolean preemptive() {
    return slicesAlways || threads.size() > 1 || clock.hasTimers();
  }

  private SwitchReason switchReason() {
    if (current.exited) {
      return SwitchReason.EXITED;
    }
    if (current.wait != null) {
      return SwitchReason.BLOCKED;
    }
    return yielding ? SwitchReason.YIELDED : SwitchReason.PREEMPTED;
  }
}
