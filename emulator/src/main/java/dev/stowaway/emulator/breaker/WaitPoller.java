package dev.stowaway.emulator.breaker;

/** Makes poll points of the system calls that wait. Both questions are about the running thread. */
public interface WaitPoller {
  /** A system call has begun to wait. Returns whether the thread may poll while it does. */
  boolean isPollPoint();

  /** Polls, and returns whether there is a callback for which the wait must be broken off. */
  boolean poll();
}
