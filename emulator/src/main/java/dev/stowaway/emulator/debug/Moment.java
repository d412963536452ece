package dev.stowaway.emulator.debug;

import dev.stowaway.abi.event.Outcome;

/** What is about to happen at a position of a run. */
public sealed interface Moment {
  /** The running thread is about to run the instruction at its PC. */
  record Instruction() implements Moment {}

  /** The running thread is about to get a signal, by Linux's number. */
  record Signal(int number) implements Moment {}

  /** The run is over. */
  record End(Outcome outcome) implements Moment {}
}
