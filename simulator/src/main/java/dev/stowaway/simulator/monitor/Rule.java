package dev.stowaway.simulator.monitor;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.run.Run;
import dev.stowaway.unwinder.record.AccessListener.Access;

/** Watches one run for an invariant. It must change nothing that the guest or the scheme sees. */
public interface Rule {
  default void event(Event event) {}

  /** The runtime is about to access a word, or a register if the address is 0. */
  default void access(Access access, long address) {}

  /** The running thread has entered the runtime. */
  default void entered() {}

  /** That call is over. */
  default void left() {}

  /** The guest has stopped for good, and its memory can still be read. */
  default void ended(Outcome outcome) {}

  /** Takes a rule's complaint, and notes where the guest stands. */
  @FunctionalInterface
  interface Reporter {
    void report(Invariant invariant, String detail);
  }

  /** Makes a rule when the program is loaded. The run's runtime is a {@code JavaRuntime}. */
  @FunctionalInterface
  interface Factory {
    Rule create(Run run, Reporter reporter);
  }
}
