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
import java.util.function.Function;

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

  private final Function<Strategy, Attempt> runner;
  private final Bounds bounds;
  private final boolean inTurn;
  private final List<Deviation> path = new ArrayList<>();
  private final List<Footprint> footprints = new ArrayList<>();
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
  SystematicSearch(Function<Strategy, Attempt> runner, Bounds bounds, boolean inTurn) {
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
    Attempt attempt = runner.apply(Strategy.following(path));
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
    Map<Choice, Footprint> covered = new HashMap<>();
    for (ChoicePoint point : attempt.log().open()) {
      ThreadStep step = point.step();
      covered.values().removeIf(footprint -> step.isPast() && !footprint.commutesWith(step));
      for (Choice choice : point.choices()) {
        Optional<Spent> after = spend(spent, point, choice, level);
        if (after.isPresent() && !covered.containsKey(choice)) {
          Footprint footprint = descend(point.with(choice), after.get(), level);
          if (!(choice instanceof Choice.Inject) && bounds.method() == Bounds.Method.REDUCED) {
            covered.put(choice, footprint);
          }
        }
      }
      covered.values().removeIf(footprint -> !step.isPast() && !footprint.commutesWith(step));
    }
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
}
