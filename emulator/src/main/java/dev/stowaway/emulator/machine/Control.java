package dev.stowaway.emulator.machine;

import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;
import dev.stowaway.emulator.platform.ThreadScheduler;
import java.util.List;

/** What a {@link Controller} can do to the running thread. */
public final class Control implements SignalControl {
  private final Platform platform;
  private final SignalControl signals;
  private final SuspendedCalls suspendedCalls;

  Control(Platform platform, Controller controller, SuspendedCalls suspendedCalls) {
    this.platform = platform;
    this.signals = platform.controlWith(controller);
    this.suspendedCalls = suspendedCalls;
  }

  /** See {@link ThreadScheduler#runnable}. */
  public List<Integer> runnable() {
    return platform.scheduler().map(ThreadScheduler::runnable).orElseGet(platform::threads);
  }

  public void preempt() {
    platform.scheduler().ifPresent(ThreadScheduler::preempt);
  }

  public void yieldCpu() {
    platform.scheduler().ifPresent(ThreadScheduler::yieldCpu);
  }

  @Override
  public boolean blocksSignal(int number) {
    return signals.blocksSignal(number);
  }

  @Override
  public void signal(int number, long handler) {
    signals.signal(number, handler);
  }

  /**
   * Lets a preemption or a signal take effect in the middle of an intercept's handler, or before a
   * system call. It returns when the thread is next about to run with the PC and the stack pointer
   * that it had before. The program's own signals wait until then.
   *
   * @param interruption calls {@link #preempt}, {@link #yieldCpu} or {@link #signal}
   */
  public void suspend(Runnable interruption) {
    suspendedCalls.suspend(interruption);
  }
}
