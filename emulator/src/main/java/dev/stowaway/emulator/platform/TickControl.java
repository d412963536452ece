package dev.stowaway.emulator.platform;

/** Moves the tick of a board's timer, by which an RTOS preempts its tasks. */
public interface TickControl {
  /** Whether the timer runs, and its interrupt would be taken at once. */
  boolean canTick();

  /** Lets the time pass up to the next tick, and takes its interrupt. */
  void tick();
}
