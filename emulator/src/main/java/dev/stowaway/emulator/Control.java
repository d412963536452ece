package dev.stowaway.emulator;

import java.util.List;

/** What a {@link Controller} can do to the running thread. */
public interface Control {
  /** The threads that could run now, in rising order: only this one, if it has masked them. */
  List<Integer> runnable();

  /** Ends the thread's slice, so that the policy is asked before its next instruction. */
  void preempt();

  /** The same, as if the thread had called {@code sched_yield}. */
  void giveWay();

  boolean blocksSignal(int number);

  /**
   * Enters a signal handler at once, whatever the program has installed. All signals are blocked
   * while it runs.
   */
  void signal(int number, long handler);

  /**
   * Lets a preemption or a signal take effect in the middle of an intercept's handler, or before a
   * system call. It returns when the thread is next about to run with the PC and the stack pointer
   * that it had before. The program's own signals wait until then.
   *
   * @param interruption calls {@link #preempt}, {@link #giveWay} or {@link #signal}
   */
  void suspend(Runnable interruption);
}
