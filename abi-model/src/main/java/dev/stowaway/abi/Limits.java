package dev.stowaway.abi;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How much a guest may use, and how large an input may be.
 *
 * @param timeout on the host's clock
 * @param chosen the limits that are not left to their defaults
 */
public record Limits(Optional<Duration> timeout, Map<Limit, Long> chosen) {
  public static final Limits DEFAULT = new Limits(Optional.empty(), Map.of());

  public Limits {
    chosen = Map.copyOf(chosen);
  }

  public long get(Limit limit) {
    return chosen.getOrDefault(limit, limit.usual());
  }

  /** Its value for a sentence, such as "64 MiB". */
  public String describe(Limit limit) {
    return limit.describe(get(limit));
  }

  public Limits with(Limit limit, long value) {
    Map<Limit, Long> all = new HashMap<>(chosen);
    all.put(limit, value);
    return new Limits(timeout, all);
  }

  /** Sets a limit unless it has been chosen already. */
  public Limits withDefault(Limit limit, long value) {
    return chosen.containsKey(limit) ? this : with(limit, value);
  }

  public Limits withTimeout(Duration other) {
    return new Limits(Optional.of(other), chosen);
  }

  /** The options that choose the same limits, apart from the timeout. */
  public List<String> arguments() {
    return Stream.of(Limit.values())
        .filter(chosen::containsKey)
        .map(limit -> limit.option() + "=" + limit.format(get(limit)))
        .toList();
  }
}
