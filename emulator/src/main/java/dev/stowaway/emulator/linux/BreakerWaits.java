package dev.stowaway.emulator.linux;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.BreakerEvent;
import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.emulator.breaker.Breakers;
import dev.stowaway.emulator.breaker.WaitPoller;
import dev.stowaway.emulator.breaker.Work;
import dev.stowaway.emulator.linux.abi.Errno;
import dev.stowaway.emulator.linux.abi.SystemCall;
import dev.stowaway.emulator.linux.process.GuestProcess;
import dev.stowaway.emulator.linux.process.LinuxThread;
import dev.stowaway.emulator.linux.process.ProcessClock;
import dev.stowaway.emulator.linux.process.SignalInfo;
import dev.stowaway.emulator.linux.process.Wait;
import dev.stowaway.emulator.linux.signal.Signals;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Lets a thread that waits in a system call run the callbacks of its breaker word. The wait is
 * interrupted as glibc interrupts one for cancellation: by the handler of a reserved signal. If
 * that handler returns, the call restarts and keeps its deadline.
 */
public final class BreakerWaits {
  private static final int RESERVED_SIGNAL = SignalInfo.SIGRTMAX;
  private static final int FUTEX_OPERATION = 0x7f;
  private static final int REFUSAL_LIMIT = 1000;

  private final GuestProcess process;
  private final Signals signals;
  private final Breakers breakers;
  private final WaitPoller poller;
  private final Consumer<LongSupplier> complete;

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

  /** Ends the running thread's slice, as {@code sched_yield} does. */
  public void yieldCpu() {
    process.scheduler.yieldCpu();
  }

  /** Records that the running thread's interrupted call will not be restarted. */
  public void abandonWait() {
    state().interruptedAt = 0;
  }

  public void setMask(MaskLevel level) {
    state().refusals = 0;
    breakers.setMask(level);
  }

  /** Turns a signal into work for the main thread. Returns false if it cannot be caught. */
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

  /** Must be called after each system call, because the call may have begun to wait. */
  void afterCall(long number, SystemCall.Arguments arguments) {
    LinuxThread thread = process.scheduler.current();
    if (thread.exited) {
      return;
    }
    LinuxThread.Polling state = state();
    String name = process.abi.calls().names().getOrDefault(number, "");
    // The handler's sigreturn ends with the same stack pointer, but is not the restart.
    boolean again =
        state.interruptedAt == process.cpu.stackPointer() && !name.endsWith("sigreturn");
    state.interruptedAt = again ? 0 : state.interruptedAt;
    Wait wait = thread.wait;
    if (wait == null) {
      return;
    }
    if (again) {
      wait = new Wait(wait.waitsFor(), state.interruptedDeadline, wait.ready(), wait.finish());
      thread.wait = wait;
    }
    // glibc's locks wait in a plain FUTEX_WAIT, and abort if that fails.
    boolean lock =
        name.startsWith("futex")
            && (arguments.getInt(1) & FUTEX_OPERATION) == 0
            && wait.deadline() == ProcessClock.NEVER;
    state.isPollPoint = false;
    if (lock || wait.ending(process.clock.now()) != Wait.Ending.SIGNAL) {
      return;
    }
    if (process.scheduler.isNonPreemptible()) {
      refuse(thread);
    } else if (signals.hasHandler(RESERVED_SIGNAL) && poller.isPollPoint()) {
      state.isPollPoint = true;
      poll();
    }
  }

  /** Polls in the running thread's wait, and interrupts it if there are callbacks to run. */
  void poll() {
    LinuxThread thread = process.scheduler.current();
    LinuxThread.Polling state = state();
    boolean callbacks = poller.poll();
    state.seen = breakers.posted();
    if (!callbacks) {
      return;
    }
    long deadline = Objects.requireNonNull(thread.wait).deadline();
    long result = interruptWait(thread);
    if (result == Errno.EINTR.result() || result == Errno.ERESTARTSYS.result()) {
      var registers = process.cpu.registers();
      registers.jump(process.cpu.codePointer() - process.cpu.systemCallSize());
      state.interruptedAt = process.cpu.stackPointer();
      state.interruptedDeadline = deadline;
    } else {
      complete.accept(() -> result);
    }
    signals.interruptWith(SignalInfo.fromKernel(RESERVED_SIGNAL));
  }

  /** Fails a wait with ETIMEDOUT, the one error that glibc's futex waits all handle cleanly. */
  private void refuse(LinuxThread thread) {
    if (++state().refusals > REFUSAL_LIMIT) {
      throw new StowawayException(
          "thread %d tried %d times to wait inside a non-preemptible mask; leave the mask first"
              .formatted(thread.number, REFUSAL_LIMIT));
    }
    process.events.accept(new BreakerEvent.WaitRefused(process.cpu.registers().pc() - 1));
    long result = interruptWait(thread);
    complete.accept(() -> result > 0 ? result : Errno.ETIMEDOUT.result());
  }

  /** Ends a wait as a signal would. The result is positive if a part of the call was done. */
  private static long interruptWait(LinuxThread thread) {
    Wait wait = Objects.requireNonNull(thread.wait);
    thread.wait = null;
    try {
      return wait.finish().applyAsLong(Wait.Ending.SIGNAL);
    } catch (Errno.Failure failure) {
      return failure.errno.result();
    }
  }

  private LinuxThread.Polling state() {
    return process.scheduler.current().polling;
  }
}
