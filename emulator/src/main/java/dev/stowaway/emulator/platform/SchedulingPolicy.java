package dev.stowaway.emulator.platform;

import dev.stowaway.abi.event.MachineEvent.SwitchReason;
import java.util.List;

/** Decides which thread runs, and for how long. It is asked only once threads or timers exist. */
public interface SchedulingPolicy {
  /**
   * Picks the next thread, which may be the one that has just run.
   *
   * @param runnable thread numbers in rising order; never empty
   */
  int choose(List<Integer> runnable, int previous, SwitchReason reason);

  /** How many instructions the chosen thread may run; at least 1. */
  long slice(int thread);

  /** Whether to end a thread's slice now, at one of its system calls or throws. */
  default boolean preemptsAfterStep(int thread) {
    return false;
  }
}
