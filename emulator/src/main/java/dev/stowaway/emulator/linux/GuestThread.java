package dev.stowaway.emulator.linux;

import org.jspecify.annotations.Nullable;

/** The kernel's record of a thread. */
final class GuestThread {
  final int number;
  final ThreadSignals signals = new ThreadSignals();

  /** The CPU's saved state, while another thread runs. */
  long context;

  /** The system call that it is blocked in. */
  @Nullable Wait wait;

  boolean hasRun;
  boolean exited;

  /** How many calls into Java wait for it, during which it takes none of its signals. */
  int suspendedCalls;

  /** Set by a system call that gives the thread new registers instead of a result. */
  boolean registersReplaced;

  /** How many system calls and throws it has made. */
  long position;

  /** The futex to clear and wake when it exits, or 0. */
  long clearTid;

  /** The head of its {@link RobustList}, or 0. */
  long robustList;

  /** Its block for a Java runtime, or 0 until that is asked for. */
  long storage;

  byte[] name = new byte[ThreadCalls.NAME_SIZE];

  GuestThread(int number) {
    this.number = number;
    hasRun = number == 1;
  }

  int tid() {
    return GuestProcess.PID + number - 1;
  }

  boolean canRun(long now) {
    return wait == null || signals.hasDeliverable() || wait.ending(now) != Wait.Ending.SIGNAL;
  }
}
