package dev.stowaway.emulator;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Outcome;

/** Carries a run's outcome from where it is decided to {@code Machine.run}. */
public final class RunEnded extends StowawayException {
  private final transient Outcome outcome;

  private RunEnded(String message, Outcome outcome) {
    super(message);
    this.outcome = outcome;
  }

  public static RunEnded with(Outcome outcome) {
    return new RunEnded("the guest has ended", outcome);
  }

  public static RunEnded atLimit(String message) {
    return new RunEnded(message, new Outcome.LimitReached(message));
  }

  public static RunEnded unsupported(String message) {
    return new RunEnded(message, new Outcome.Unsupported(message));
  }

  public Outcome outcome() {
    return outcome;
  }
}
