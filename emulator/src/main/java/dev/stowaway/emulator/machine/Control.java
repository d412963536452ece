package dev.stowaway.emulator.machine;

import dev.stowaway.abi.AddressRange;
import dev.stowaway.emulator.cpu.Cpu;
import dev.stowaway.emulator.cpu.Stop;
import dev.stowaway.emulator.platform.Controller;
import dev.stowaway.emulator.platform.Platform;
import dev.stowaway.emulator.platform.SignalControl;
import dev.stowaway.emulator.platform.ThreadScheduler;
import dev.stowaway.emulator.platform.TickControl;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link Controller} can do to the running thread. */
public final class Control implements SignalControl, TickControl {
  private final Platform platform;
  private final SignalControl signals;
  private final SuspendedCalls suspendedCalls;

  private final Cpu cpu;
  private @Nullable Runnable requested;

  /** Is told of an access to memory, in the middle of the instruction that makes it. */
  @FunctionalInterface
  public interface MemoryListener {
    void accessed(long address, boolean isStore);
  }

  Control(Platform platform, Cpu cpu, Controller controller, SuspendedCalls suspendedCalls) {
    this.cpu = cpu;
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

  /** Must come before the run, for a listener to call the next two methods. */
  public void prepareForListeners() {
    cpu.enableCodeHooks();
  }

  /** Reports the stores to a range, and its loads if wanted, from now on. */
  public void listenOn(AddressRange range, boolean loads, MemoryListener listener) {
    cpu.listenOn(
        range, loads, (address, size, stored) -> listener.accessed(address, stored.isPresent()));
  }

  /**
   * Lets a listener, which runs in the middle of guest code, preempt or signal the thread as soon
   * as its present instruction is over.
   */
  public void afterInstruction(Runnable interruption) {
    requested = interruption;
    cpu.stopAfterInstruction();
  }

  /** Whether such an interruption has yet to happen. */
  public boolean isStopping() {
    return requested != null;
  }

  /** The CPU has stopped, for the interruption or for an instruction that traps by itself. */
  void stopped(Stop stop) {
    Runnable interruption = requested;
    requested = null;
    if (interruption != null && stop == Stop.REQUESTED) {
      interruption.run();
    }
  }

  public void yieldCpu() {
    platform.scheduler().ifPresent(ThreadScheduler::yieldCpu);
  }

  @Override
  public boolean canTick() {
    return platform.ticks().filter(TickControl::canTick).isPresent();
  }

  @Override
  public void tick() {
    platform.ticks().ifPresent(TickControl::tick);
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
   * @param interruption calls {@link #preempt}, {@link #yieldCpu}, {@link #tick} or {@link #signal}
   */
  public void suspend(Runnable interruption) {
    suspendedCalls.suspend(interruption);
  }
}
