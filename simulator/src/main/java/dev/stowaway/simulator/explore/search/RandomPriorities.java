package dev.stowaway.simulator.explore.search;

import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.ChoicePoint;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.simulator.schedule.ThreadStep;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Runs the thread with the highest random priority, and at a few random steps makes that the lowest
 * (PCT, by Burckhardt and others). A thread that yields or spins drops too. On a board, a drop is a
 * tick. Every other run has one injection.
 */
final class RandomPriorities implements Strategy {
  private final SplittableRandom random;
  private final Map<Integer, Double> priorities = new HashMap<>();
  private final Set<Integer> drops = new HashSet<>();
  private final int injectAt;
  private double lowest;
  private int switchPoints;
  private int injectionPoints;

  /** Estimates the number of steps from an earlier run. */
  RandomPriorities(SplittableRandom random, ChoiceLog earlier, int mostDrops) {
    this.random = random;
    for (int left = mostDrops == 0 ? 0 : 1 + random.nextInt(mostDrops); left > 0; left--) {
      drops.add(random.nextInt(earlier.switchPoints() + 1));
    }
    injectAt = random.nextInt(2 * earlier.injectionPoints() + 1);
  }

  @Override
  public Optional<Choice> choose(ChoicePoint point) {
    List<Choice> injections =
        point.choices().stream().filter(Choice.Inject.class::isInstance).toList();
    if (!injections.isEmpty() && injectionPoints++ == injectAt) {
      return Optional.of(injections.get(random.nextInt(injections.size())));
    }
    boolean drop = injections.size() < point.choices().size() && drops.contains(switchPoints++);
    Optional<Choice> tick =
        point.choices().stream().filter(Choice.Tick.class::isInstance).findFirst();
    if (tick.isPresent()) {
      return drop ? tick : Optional.empty();
    }
    if (drop || point.step().kind() == ThreadStep.Kind.YIELD) {
      priorities.put(point.thread(), --lowest);
    }
    int best = point.usual();
    for (Choice choice : point.choices()) {
      if (choice instanceof Choice.Switch to && priority(to.thread()) > priority(best)) {
        best = to.thread();
      }
    }
    return best == point.usual() ? Optional.empty() : Optional.of(new Choice.Switch(best));
  }

  private double priority(int thread) {
    return priorities.computeIfAbsent(thread, unused -> random.nextDouble());
  }
}
