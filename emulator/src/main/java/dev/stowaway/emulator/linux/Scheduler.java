package dev.stowaway.emulator.linux;

import static dev.stowaway.emulator.Supervisor.TRAP_COST;

import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.MachineEvent.SwitchReason;
import dev.stowaway.emulator.InstructionBudget;
import dev.stowaway.emulator.SchedulingPolicy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Shares the one CPU among threads, in slices that are counted in instructions. */
final class Scheduler {

  /** The budget inside a non-preemptible mask, where the slice may have run out. */
  private static final long OVERTIME = 10_000;

  /** Only a program that asks for breaker words has them. */
  @Nullable BreakerWaits breakerWaits;

  private final TreeMap<Integer, GuestThread> threads = new TreeMap<>();
  private final Clock clock;
  private final BiConsumer<GuestThread, GuestThread> switchContext;
  private final EventSink events;
  private @Nullable SchedulingPolicy policy;
  private GuestThread current = new GuestThread(1);
  private int lastNumber = 1;
  private long sliceLeft;
  private boolean yielding;
  private boolean slicesAlways;

  private final InstructionBudget allowance = new InstructionBudget();

  Scheduler(Clock clock, BiConsumer<GuestThread, GuestThread> switchContext, EventSink events) {
    this.clock = clock;
    this.switchContext = switchContext;
    this.events = events;
    threads.put(current.number, current);
  }

  void setPolicy(SchedulingPolicy newPolicy) {
    policy = newPolicy;
  }

  void limit(long instructions) {
    allowance.limit(instructions);
  }

  void sliceAlways() {
    slicesAlways = true;
  }

  void spend(long instructions) {
    allowance.spend(instructions);
  }

  GuestThread current() {
    return current;
  }

  /** The threads that have not exited, oldest first. */
  Collection<GuestThread> threads() {
    return threads.values();
  }

  Optional<GuestThread> thread(int number) {
    return Optional.ofNullable(threads.get(number));
  }

  GuestThread newThread() {
    GuestThread thread = new GuestThread(++lastNumber);
    threads.put(thread.number, thread);
    if (breakerWaits != null) {
      breakerWaits.breakers().started(thread.number);
    }
    return thread;
  }

  /** Blocks the running system call. The result is a placeholder for the call to return. */
  long block(Wait wait) {
    current.wait = wait;
    return 0;
  }

  void markProgress() {
    current.position++;
    if (Objects.requireNonNull(policy).preemptsAfterStep(current.number)) {
      sliceLeft = 0;
    }
  }

  void preempt() {
    sliceLeft = 0;
  }

  boolean currentGoesOn() {
    return current.wait == null && !current.exited && !yielding;
  }

  List<Integer> runnable() {
    if (pinned() && current.wait == null && !current.exited) {
      return List.of(current.number);
    }
    List<Integer> runnable = new ArrayList<>();
    for (GuestThread thread : threads.values()) {
      if (thread.canRun(clock.now()) || (breakerWaits != null && breakerWaits.wakes(thread))) {
        runnable.add(thread.number);
      }
    }
    return runnable;
  }

  void yieldCpu() {
    yielding = true;
    sliceLeft = 0;
  }

  void exit() {
    if (breakerWaits != null) {
      breakerWaits.exited();
    }
    current.exited = true;
    threads.remove(current.number);
  }

  void chargeTrap() {
    sliceLeft -= TRAP_COST;
    allowance.spend(TRAP_COST);
    if (clock.hasTimers() || threads.size() > 1) {
      clock.work(TRAP_COST);
    }
  }

  /** The thread has run all of its budget, at a nanosecond an instruction. */
  void endSlice() {
    clock.work(budget());
    allowance.spend(budget());
    sliceLeft = 0;
  }

  /** A budget slows the engine, so a thread that nothing could interrupt runs without one. */
  long budget() {
    if (preemptive()) {
      return allowance.within(pinned() ? OVERTIME : sliceLeft);
    }
    return allowance.rest();
  }

  /** Makes a thread that can run the current one, and returns whether there is any. */
  boolean dispatch() {
    allowance.check();
    if (current.wait == null && !current.exited && (sliceLeft > 0 || !preemptive() || pinned())) {
      return true;
    }
    List<Integer> runnable = runnable();
    if (runnable.isEmpty()) {
      return false;
    }
    SchedulingPolicy chooser = Objects.requireNonNull(policy);
    SwitchReason reason = switchReason();
    GuestThread next = thread(chooser.choose(runnable, current.number, reason)).orElseThrow();
    sliceLeft = chooser.slice(next.number);
    yielding = false;
    if (next != current) {
      GuestThread previous = current;
      switchContext.accept(previous, next);
      current = next;
      if (events.listening()) {
        events.accept(
            new MachineEvent.ThreadSwitch(previous.number, next.number, reason, previous.position));
      }
    }
    if (breakerWaits != null) {
      breakerWaits.breakers().running(current.number);
    }
    return true;
  }

  /** Leaps to the next deadline or timer. Returns false if there is none: a deadlock. */
  boolean idle() {
    if (breakerWaits != null && breakerWaits.breakers().running(BreakerEvent.NO_THREAD)) {
      return true; // The bits that the machine now holds may wake a thread.
    }
    long next = clock.nextTimer();
    for (GuestThread thread : threads.values()) {
      next = Math.min(next, Objects.requireNonNull(thread.wait).deadline());
    }
    if (next != Clock.NEVER) {
      clock.advanceTo(next);
    }
    return next != Clock.NEVER;
  }

  boolean pinned() {
    return breakerWaits != null && breakerWaits.pinsThread();
  }

  private boolean preemptive() {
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
