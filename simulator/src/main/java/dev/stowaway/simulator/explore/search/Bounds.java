package dev.stowaway.simulator.explore.search;

import dev.stowaway.abi.StowawayException;
import java.time.Duration;

/**
 * The limits of a search.
 *
 * @param preemptions the most in one schedule
 * @param mixedPreemptions the most in a schedule that also has an injection; none has two
 * @param anyOrder whether a thread may take over out of turn at no cost, however many there are
 * @param time the budget on the host's clock
 * @param runs the budget in runs
 */
public record Bounds(
    int preemptions,
    int mixedPreemptions,
    boolean anyOrder,
    Method method,
    Duration time,
    long runs) {
  public static final Bounds DEFAULT =
      new Bounds(2, 0, false, Method.REDUCED, Duration.ofSeconds(55), Long.MAX_VALUE);

  private static final int MAX_PREEMPTIONS = 100;

  /** How schedules are picked. */
  public enum Method {
    /** All within the bounds, but for those that are known to repeat another. */
    REDUCED,
    EVERY_STEP,
    RANDOM
  }

  public Bounds {
    for (int bound : new int[] {preemptions, mixedPreemptions}) {
      if (bound < 0 || bound > MAX_PREEMPTIONS) {
        throw new StowawayException(
            "a bound cannot be %d; give a number from 0 to %d".formatted(bound, MAX_PREEMPTIONS));
      }
    }
  }
}
