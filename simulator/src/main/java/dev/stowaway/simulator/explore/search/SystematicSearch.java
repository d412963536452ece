package dev.stowaway.simulator.explore.search;

import dev.stowaway.abi.guest.ExecutionContext;
import dev.stowaway.simulator.schedule.Choice;
import dev.stowaway.simulator.schedule.ChoicePoint;
import dev.stowaway.simulator.schedule.Deviation;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.simulator.schedule.ThreadStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Runs every schedule within a bound, in passes that allow one more preemption each (iterative
 * context bounding, as in Musuvathi and Qadeer's CHESS). A schedule's children are itself with one
 * more choice, at a step after its last.
 *
 * <p>A preemption is skipped if the same one was tried a step earlier, and that step commutes with
 * all that the other threads then did: they would do the same again, and leave the same state.
 */
final class SystematicSearch {
  /** Limits the recursion, since each level keeps the steps of one run in memory. */
  private static final int MAX_CHOICES = 128;

  /** What the choices so far have cost. */
  private record Spent(int preemptions, int injections) {}

  /** Makes a run. */
  @FunctionalInterface
  interface Runner {
    /** {@code likely} guesses at most so many runs, in order, from this one on. */
    Attempt attempt(Strategy strategy, IntFunction<List<Strategy>> likely);
  }

  private record Child(Deviation deviation, Spent spent) {}

  /** Children that are alike tend to have the same footprint. */
  private record Kind(int depth, int thread, Choice choice) {}

  private final Runner runner;
  private final Bounds bounds;
  private final boolean inTurn;
  private final List<Deviation> path = new ArrayList<>();
  private final List<Footprint> footprints = new ArrayList<>();
  private final List<Children> parents = new ArrayList<>();
  private final Map<Kind, Footprint> lastFootprints = new HashMap<>();
  private long schedules;
  private long injected;
  private boolean deferred;

  /** A pass that is complete. */
  record Pass(int level, long schedules, long injected, boolean last) {}

  /** The program cannot be searched exhaustively. */
  static final class TooLarge extends Exception {
    private static final long serialVersionUID = 1;
  }

  /** With {@code inTurn}, any thread but the next costs a preemption when one blocks or exits. */
  SystematicSearch(Runner runner, Bounds bounds, boolean inTurn) {
    this.runner = runner;
    this.bounds = bounds;
    this.inTurn = inTurn;
  }

  /** Runs the schedules that have at most so many preemptions and injections together. */
  Pass pass(int level) throws TooLarge {
    schedules = 0;
    injected = 0;
    deferred = false;
    explore(new Spent(0, 0), level);
    return new Pass(level, schedules, injected, !deferred);
  }

  private void explore(Spent spent, int level) throws TooLarge {
    Attempt attempt = runner.attempt(Strategy.following(path), this::likely);
    if (!attempt.log().isWhole() || path.size() > MAX_CHOICES) {
      throw new TooLarge();
    }
    if (!attempt.schedule().deviations().equals(path)) {
      throw ScheduleRunner.unrepeatable(attempt.schedule());
    }
    schedules++;
    injected += spent.injections;
    for (int i = 0; i < path.size(); i++) {
      footprints.get(i).add(attempt.log().accessesAfter(i));
    }
    Children children = new Children(attempt.log().open(), spent, level);
    parents.add(children);
    for (Optional<Child> next = children.next(); next.isPresent(); next = children.next()) {
      Deviation deviation = next.get().deviation;
      Footprint footprint = descend(deviation, next.get().spent, level);
      children.cover(deviation.choice(), footprint);
      lastFootprints.put(new Kind(path.size(), deviation.thread(), deviation.choice()), footprint);
    }
    parents.remove(parents.size() - 1);
  }

  /** The present schedule and those after it, if each has the last footprint of its kind. */
  private List<Strategy> likely(int most) {
    List<Strategy> likely = new ArrayList<>(List.of(Strategy.following(path)));
    for (int depth = path.size() - 1; depth >= 0 && likely.size() < most; depth--) {
      Children later = parents.get(depth).copy();
      List<Deviation> guess = new ArrayList<>(path.subList(0, depth + 1));
      while (likely.size() < most) {
        Deviation last = guess.get(depth);
        Footprint footprint = lastFootprints.get(new Kind(depth, last.thread(), last.choice()));
        if (footprint != null) {
          later.cover(last.choice(), footprint);
        }
        Optional<Child> next = later.next();
        if (next.isEmpty()) {
          break;
        }
        guess.set(depth, next.get().deviation);
        likely.add(Strategy.following(guess));
      }
    }
    return likely.subList(0, Math.min(most, likely.size()));
  }

  private Footprint descend(Deviation deviation, Spent spent, int level) throws TooLarge {
    path.add(deviation);
    int task = deviation.choice() instanceof Choice.Tick tick ? tick.task() : 0;
    footprints.add(new Footprint(new ExecutionContext(deviation.thread(), task)));
    explore(spent, level);
    path.remove(path.size() - 1);
    return footprints.remove(footprints.size() - 1);
  }

  /** The cost with one more choice, if this pass allows it. */
  private Optional<Spent> spend(Spent spent, ChoicePoint point, Choice choice, int level) {
    boolean free = point.step().kind() == ThreadStep.Kind.STOP && !inTurn;
    Spent after =
        choice instanceof Choice.Inject
            ? new Spent(spent.preemptions, spent.injections + 1)
            : new Spent(spent.preemptions + (free ? 0 : 1), spent.injections);
    int most = after.injections == 0 ? bounds.preemptions() : bounds.mixedPreemptions();
    if (after.injections > 1 || after.preemptions > most) {
      return Optional.empty();
    }
    boolean due = after.preemptions + after.injections <= level;
    deferred |= !due;
    return due ? Optional.of(after) : Optional.empty();
  }

  /** Goes through the children of one schedule, and leaves out those that repeat another. */
  private final class Children {
    private final List<ChoicePoint> points;
    private final Spent spent;
    private final int level;
    private final Map<Choice, Footprint> covered = new HashMap<>();
    private int pointIndex;
    private int choiceIndex;

    Children(List<ChoicePoint> points, Spent spent, int level) {
      this.points = points;
      this.spent = spent;
      this.level = level;
    }

    Children copy() {
      Children copy = new Children(points, spent, level);
      copy.covered.putAll(covered);
      copy.pointIndex = pointIndex;
      copy.choiceIndex = choiceIndex;
      return copy;
    }

    Optional<Child> next() {
      while (pointIndex < points.size()) {
        ChoicePoint point = points.get(pointIndex);
        if (choiceIndex == 0 && point.step().isPast()) {
          pass(point.step());
        }
        while (choiceIndex < point.choices().size()) {
          Choice choice = point.choices().get(choiceIndex++);
          Optional<Spent> after = spend(spent, point, choice, level);
          if (after.isPresent() && !covered.containsKey(choice)) {
            return Optional.of(new Child(point.with(choice), after.get()));
          }
        }
        if (!point.step().isPast()) {
          pass(point.step());
        }
        pointIndex++;
        choiceIndex = 0;
      }
      return Optional.empty();
    }

    /** Takes the footprint of the child that was returned last. */
    void cover(Choice choice, Footprint footprint) {
      if (!(choice instanceof Choice.Inject) && bounds.method() == Bounds.Method.REDUCED) {
        covered.put(choice, footprint);
      }
    }

    private void pass(ThreadStep step) {
      if (!covered.isEmpty()) {
        covered.values().removeIf(footprint -> !footprint.commutesWith(step));
      }
    }
  }
}
