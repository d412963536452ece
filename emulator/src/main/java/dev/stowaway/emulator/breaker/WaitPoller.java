package dev.stowaway.emulator.breaker;

/** Lets the running thread poll its breaker word in system calls that wait. */
public interface WaitPoller {
  /** A system call has begun to wait. Returns whether the thread may poll while it does. */
  boolean isPollPoint();

  /** Polls, and returns whether the wait must be interrupted to run a callback. */
  boolean poll();
}
