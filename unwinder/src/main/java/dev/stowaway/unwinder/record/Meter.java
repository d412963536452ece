package dev.stowaway.unwinder.record;

import dev.stowaway.unwinder.frames.Cost;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Counts what the runtime does during a run. Nothing that the guest can see depends on it. */
public final class Meter {
  long throwCount;
  long stashes;
  long restores;
  private final List<Cost> costs = Stream.of(Operation.values()).map(each -> new Cost()).toList();
  private final Set<String> blockers = new HashSet<>();

  /** Throws and rethrows, foreign and forced ones included. */
  public long throwCount() {
    return throwCount;
  }

  /** One for each landing pad entered, and for each call of a personality routine in the guest. */
  public long stashes() {
    return stashes;
  }

  public long restores() {
    return restores;
  }

  public Cost cost(Operation operation) {
    return costs.get(operation.ordinal());
  }

  public long total(ToLongFunction<Cost> counter) {
    long total = 0;
    for (Cost cost : costs) {
      total += counter.applyAsLong(cost);
    }
    return total;
  }

  /** Notes a function that blocked a walk, and says whether that is news. */
  boolean blockedBy(String function) {
    return blockers.add(function);
  }
}
