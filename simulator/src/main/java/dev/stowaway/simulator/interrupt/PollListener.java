package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.event.BreakerEvent.PollPoint;
import dev.stowaway.emulator.breaker.Work;

/** Is told of every poll of the running thread, which events are not. */
public interface PollListener {
  /** The thread is about to test its word. */
  default void reached(PollPoint point) {}

  /** The thread has passed over some work, which could not have thrown from here. */
  default void delayed(Work work) {}

  /** The thread has found nothing more to do, and goes on. */
  default void passed() {}
}
