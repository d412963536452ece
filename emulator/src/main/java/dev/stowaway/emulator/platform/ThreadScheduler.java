package dev.stowaway.emulator.platform;

import dev.stowaway.abi.guest.Registers;
import java.util.List;
import java.util.function.Function;

/** The part of a {@link Platform} that shares the CPU among threads. */
public interface ThreadScheduler {
  void setPolicy(SchedulingPolicy policy);

  /** Runs a handler before the first instruction of each new thread. */
  void onThreadStart(Runnable handler);

  /** Sets how a thread's functions are named in the report of a deadlock. */
  void backtraceWith(Function<Registers, List<String>> backtrace);

  /** Counts a system call or a throw. A thread switch is located by this count. */
  void markProgress();

  /** The threads that could run now, in rising order: only this one, if it is non-preemptible. */
  List<Integer> runnable();

  /** Ends the running thread's slice, so that the policy is asked before its next instruction. */
  void preempt();

  /** Ends the running thread's slice as {@code sched_yield} does. */
  void yieldCpu();
}
