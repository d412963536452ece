package dev.stowaway.simulator.interrupt;

import dev.stowaway.abi.Spelling;
import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.EventSink;
import dev.stowaway.emulator.breaker.FreeRunning;
import dev.stowaway.emulator.breaker.HandOver;
import dev.stowaway.emulator.breaker.OneRunner;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * How a program that uses {@code stowaway.h} is interrupted.
 *
 * @param mode one of {@link Mode}, or a hand-over to put to the test
 * @param raiseInCleanup whether a raising callback may run while a cleanup does
 */
public record InterruptSettings(HandOver.Factory mode, boolean raiseInCleanup) {
  public static final InterruptSettings DEFAULT = new InterruptSettings(Mode.ONE_RUNNER, false);

  private static final String MODE = "breaker";
  private static final String RAISE_IN_CLEANUP = "raise-in-cleanup";

  /** Decides which threads are notified of work that any thread may do. */
  public enum Mode implements HandOver.Factory {
    ONE_RUNNER,
    FREE_RUNNING;

    public static Mode named(String name) {
      return Arrays.stream(values())
          .filter(mode -> mode.toString().equals(name))
          .findFirst()
          .orElseThrow(
              () ->
                  new StowawayException(
                      "unknown breaker mode '%s'; use %s or %s"
                          .formatted(name, ONE_RUNNER, FREE_RUNNING)));
    }

    @Override
    public HandOver handOver(EventSink events) {
      return this == ONE_RUNNER ? new OneRunner(events) : new FreeRunning();
    }

    @Override
    public String toString() {
      return Spelling.key(this);
    }
  }

  /** Reads what {@link #options} wrote, among other options. */
  public static InterruptSettings from(Map<String, String> options) {
    return new InterruptSettings(
        Mode.named(options.getOrDefault(MODE, DEFAULT.mode.toString())),
        options.containsKey(RAISE_IN_CLEANUP));
  }

  /** What differs from the default, by the names of the command line's options. */
  public Map<String, String> options() {
    Map<String, String> options = new TreeMap<>();
    if (!mode.equals(DEFAULT.mode)) {
      options.put(MODE, mode.toString());
    }
    if (raiseInCleanup) {
      options.put(RAISE_IN_CLEANUP, "true");
    }
    return options;
  }
}
