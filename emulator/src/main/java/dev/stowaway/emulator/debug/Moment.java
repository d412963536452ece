package dev.stowaway.emulator.debug;

import dev.stowaway.abi.event.Outcome;
import java.nio.ByteBuffer;

/** What is about to happen at a position of a run. */
public sealed interface Moment {
  /** The running thread is about to run the instruction at its PC. */
  record Instruction() implements Moment {}

  /** The running thread is about to get a signal, by Linux's number and with its siginfo_t. */
  record Signal(int number, ByteBuffer info) implements Moment {}

  /** The run is over. */
  record End(Outcome outcome) implements Moment {}
}
