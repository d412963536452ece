package dev.stowaway.simulator.monitor;

import org.jspecify.annotations.Nullable;

/** A cleanup or handler that is running in some frame, by the rules of the language. */
final class Activation {
  final Life exception;
  final GuestFrame frame;

  /** What was active on the same stack when this began. */
  final View outer;

  long record;
  @Nullable Stash stash;
  boolean caught;

  /** What the guest wrote to the block of {@code __cxa_get_globals} while this was the newest. */
  @Nullable Written written;

  /** It has ended, or its frame is gone. */
  boolean over;

  Activation(Life exception, GuestFrame frame, View outer) {
    this.exception = exception;
    this.frame = frame;
    this.outer = outer;
  }
}
