package dev.stowaway.emulator.breaker;

import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import dev.stowaway.abi.event.BreakerEvent.WorkKind;

/** Something that a thread is to do at a poll point. */
public record Work(int number, WorkKind kind, Callback callback) {
  /** A guest function and its argument. It is {@code raising} if it may throw or jump out. */
  public record Callback(long function, long argument, boolean raising) {
    public static final Callback NONE = new Callback(0, 0, false);
  }

  /** Whether a thread with a given mask may do it. */
  boolean passes(MaskLevel mask) {
    return switch (mask) {
      case NONE -> true;
      case RAISING -> !callback.raising();
      case CALLBACKS -> kind == WorkKind.YIELD;
      case NON_PREEMPTIBLE -> false;
    };
  }
}
