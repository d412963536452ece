package dev.stowaway.simulator.schedule;

/** An alternative to the default course at one step. */
public sealed interface Choice {
  /** Another thread runs. */
  record Switch(int thread) implements Choice {}

  /** A board's timer ticks, which lets an RTOS preempt the running task. */
  record Tick(int task) implements Choice {}

  /** Something is done to the running thread. What the variant means is up to the injector. */
  record Inject(Injection injection, int variant) implements Choice {}
}
