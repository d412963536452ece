package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.event.BreakerEvent.PollPoint;
import dev.stowaway.emulator.breaker.Work;

/** Hears of every poll by the running thread, including those that produce no event. */
public interface PollListener {
  /** The thread is about to test its word. */
  default void reached(PollPoint point) {}

  /** The thread has delayed some work, because an exception could not be thrown from here. */
  default void delayed(Work work) {}

  /** The thread has found nothing more to do, and goes on. */
  default void passed() {}
}
