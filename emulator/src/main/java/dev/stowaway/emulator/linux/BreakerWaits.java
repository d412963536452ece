package dev.stowaway.emulator.linux;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.breaker.Work;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * What breaker words mean for system calls that wait. A wait is broken off for callbacks as glibc
 * breaks one off for cancellation: by the handler of a reserved signal. If that handler returns,
 * the call starts again and keeps its deadline.
 */
public final class BreakerWaits {
  private static final int RESERVED_SIGNAL = SignalInfo.SIGRTMAX;
  private static final int FUTEX_OPERATION = 0x7f;
  private static final int REFUSAL_LIMIT = 1000;

  /** One thread's part. */
  private static final class State {
    /** Whether its wait is a poll point. */
    boolean polls;

    /** How much work had been posted when it last polled there. */
    int seen;

    /** The stack pointer of the call that was broken off, or 0, and that call's deadline. */
    long brokenAt;

    long deadline;

    /** How many of its waits were refused under its present mask. */
    int refusals;
  }

  private final GuestProcess process;
  private final Signals signals;
  private final Breakers breakers;
  private final WaitPoller poller;
  private final Consumer<LongSupplier> complete;
  private final Map<Integer, State> states = new HashMap<>();

  BreakerWaits(
      GuestProcess process,
      Signals signals,
      Breakers breakers,
      WaitPoller poller,
      Consumer<LongSupplier> complete) {
    this.process = process;
    this.signals = signals;
    this.breakers = breakers;
    this.poller = poller;
    this.complete = complete;
  }

  /** Ends the running thread's turn, as {@code sched_yield} does. */
  public void yieldCpu() {
    process.scheduler.yieldCpu();
  }

  /** The call that the running thread broke off will not start again. */
  public void abandonWait() {
    state().brokenAt = 0;
  }

  public void setMask(MaskLevel level) {
    state().refusals = 0;
    breakers.setMask(level);
  }

  /** Lets the main thread's breaker take a signal. Returns false if none can catch it. */
  public boolean handleSignal(int number, Work.Callback handler) {
    boolean possible =
        number > 0
            && number < RESERVED_SIGNAL
            && (SignalInfo.bit(number) & Signals.UNBLOCKABLE) == 0;
    if (possible) {
      breakers.handleSignal(number, handler);
    }
    return possible;
  }

  Breakers breakers() {
    return breakers;
  }

  /** Whether the scheduler's tick is held off. */
  boolean pinsThread() {
    return breakers.current().mask() == MaskLevel.NON_PREEMPTIBLE;
  }

  /** Whether a waiting thread should get the CPU, to poll. */
  boolean wakes(GuestThread thread) {
    State state = states.get(thread.number);
    return state != null
        && state.polls
        && state.seen != breakers.posted()
        && breakers.alerts(thread.number);
  }

  void exited() {
    states.remove(process.scheduler.current().number);
    breakers.exited();
  }

  /** Follows each system call, which may have begun to wait. */
  void afterCall(long number, SystemCall.Arguments arguments) {
    GuestThread thread = process.scheduler.current();
    if (thread.exited) {
      return;
    }
    State state = state();
    String name = process.abi.calls().names().getOrDefault(number, "");
    // The return from the handler ends with that stack pointer too.
    boolean again = state.brokenAt == process.cpu.stackPointer() && !name.endsWith("sigreturn");
    state.brokenAt = again ? 0 : state.brokenAt;
    Wait wait = thread.wait;
    if (wait == null) {
      return;
    }
    if (again) {
      wait = new Wait(wait.waitsFor(), state.deadline, wait.ready(), wait.finish());
      thread.wait = wait;
    }
    // glibc's locks wait in a plain FUTEX_WAIT, and abort if that fails.
    boolean lock =
        name.startsWith("futex")
            && (arguments.getInt(1) & FUTEX_OPERATION) == 0
            && wait.deadline() == Clock.NEVER;
    state.polls = false;
    if (lock || wait.ending(process.clock.now()) != Wait.Ending.SIGNAL) {
      return;
    }
    if (pinsThread()) {
      refuse(thread);
    } else if (signals.action(RESERVED_SIGNAL).catches() && poller.isPollPoint()) {
      state.polls = true;
      poll();
    }
  }

  /** Polls in the running thread's wait, and breaks that off if there are callbacks to run. */
  void poll() {
    GuestThread thread = process.scheduler.current();
    State state = state();
    boolean callbacks = poller.poll();
    state.seen = breakers.posted();
    if (!callbacks) {
      return;
    }
    long deadline = Objects.requireNonNull(thread.wait).deadline();
    long result = breakOff(thread);
    if (result == Errno.EINTR.result() || result == Errno.ERESTARTSYS.result()) {
      var registers = process.cpu.registers();
      registers.jump(process.cpu.codePointer() - process.cpu.systemCallSize());
      state.brokenAt = process.cpu.stackPointer();
      state.deadline = deadline;
    } else {
      complete.accept(() -> result);
    }
    signals.interruptWith(SignalInfo.fromKernel(RESERVED_SIGNAL));
  }

  /** ETIMEDOUT is the one error on which all of glibc's other futex waits give up in good order. */
  private void refuse(GuestThread thread) {
    if (++state().refusals > REFUSAL_LIMIT) {
      throw new StowawayException(
          "thread %d tried %d times to wait inside a non-preemptible mask; leave the mask first"
              .formatted(thread.number, REFUSAL_LIMIT));
    }
    process.events.accept(new BreakerEvent.WaitRefused(process.cpu.registers().pc() - 1));
    long result = breakOff(thread);
    complete.accept(() -> result > 0 ? result : Errno.ETIMEDOUT.result());
  }

  /** Ends a wait as a signal would. The result is positive if a part of the call was done. */
  private static long breakOff(GuestThread thread) {
    Wait wait = Objects.requireNonNull(thread.wait);
    thread.wait = null;
    try {
      return wait.finish().applyAsLong(Wait.Ending.SIGNAL);
    } catch (Errno.Failure failure) {
      return failure.errno.result();
    }
  }

  private State state() {
    return states.computeIfAbsent(process.scheduler.current().number, thread -> new State());
  }
}
