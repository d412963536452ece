package dev.stowaway.simulator.explore.search;

import dev.stowaway.abi.event.Outcome;
import dev.stowaway.simulator.schedule.Deviation;
import dev.stowaway.simulator.schedule.Strategy;
import dev.stowaway.support.text.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Tries schedules until one fails, all have held, or the budget of time or runs is used up. The
 * search starts systematically. After half the budget, every other run has random priorities, which
 * can reach the late steps of a large program.
 */
public final class Search implements AutoCloseable {
  /** With more threads there are too many orders to try: eight threads have 40,320. */
  private static final int MAX_THREADS_IN_ANY_ORDER = 3;

  private static final int MAX_SHRINK_RUNS = 500;

  /** Ends the search from within a run. */
  private static final class SearchEnded extends RuntimeException {
    private static final long serialVersionUID = 1;

    final transient Conclusion conclusion;

    SearchEnded(Conclusion conclusion) {
      this.conclusion = conclusion;
    }
  }

  private final ScheduleRunner runner;
  private final Bounds bounds;
  private final SplittableRandom random;
  private final long start = System.nanoTime();
  private final Lookahead<Strategy, ScheduleRunner.Finished> lookahead;

  /** The next random strategies. They are drawn in the order in which they are used. */
  private final Deque<Strategy> drawn = new ArrayDeque<>();

  private Optional<Conclusion.Held> reached = Optional.empty();
  private long runs;
  private long randomRuns;

  /** Further jobs only make runs ahead of their turn, so the result does not depend on them. */
  public Search(ScheduleRunner runner, Bounds bounds, long seed, int jobs) {
    this.lookahead = new Lookahead<>(each -> runner.run(each, this::timeIsUp, List.of()), jobs);
    this.runner = runner;
    this.bounds = bounds;
    this.random = new SplittableRandom(seed);
  }

  public Conclusion run() {
    try {
      ChoiceLog usual = attempt(Strategy.following(List.of())).log();
      Optional<Conclusion.Held> held =
          bounds.method() == Bounds.Method.RANDOM ? Optional.empty() : systematically(usual);
      while (held.isEmpty()) {
        attemptAtRandom(usual, List.of());
      }
      return held.get();
    } catch (SearchEnded ended) {
      return ended.conclusion;
    } finally {
      lookahead.expect(List.of());
    }
  }

  public long runs() {
    return runs;
  }

  public long randomRuns() {
    return randomRuns;
  }

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** Closes the runner, which ends the runs that were begun ahead. */
  @Override
  public void close() {
    runner.close();
    lookahead.close();
  }

  private Optional<Conclusion.Held> systematically(ChoiceLog usual) {
    boolean inTurn = !bounds.anyOrder() && usual.threads() > MAX_THREADS_IN_ANY_ORDER;
    SystematicSearch search =
        new SystematicSearch(
            (strategy, likelyNext) -> {
              List<Strategy> likely = likelyNext.apply(lookahead.depth());
              if (runs > bounds.runs() / 2 || elapsed().compareTo(bounds.time().dividedBy(2)) > 0) {
                attemptAtRandom(usual, likely);
              } else {
                lookahead.expect(likely);
              }
              return attempt(strategy);
            },
            bounds,
            inTurn);
    try {
      for (int level = 0; ; level++) {
        SystematicSearch.Pass pass = search.pass(level);
        int bound = pass.last() ? bounds.preemptions() : Math.min(level, bounds.preemptions());
        reached =
            Optional.of(new Conclusion.Held(pass.schedules(), bound, pass.injected(), inTurn));
        if (pass.last()) {
          return reached;
        }
      }
    } catch (SystematicSearch.TooLarge tooLarge) {
      return Optional.empty();
    }
  }

  private void attemptAtRandom(ChoiceLog usual, List<Strategy> systematic) {
    requireBudget();
    randomRuns++;
    while (drawn.size() <= lookahead.depth()) {
      drawn.add(new RandomPriorities(random.split(), usual, bounds.preemptions()));
    }
    List<Strategy> likely = new ArrayList<>(drawn.stream().limit(lookahead.depth()).toList());
    for (int i = 0; i < systematic.size(); i++) {
      likely.add(2 * i + 1, systematic.get(i));
    }
    lookahead.expect(likely);
    attempt(drawn.remove());
  }

  /** Makes one run, and ends the search if that run fails or meets a limit. */
  private Attempt attempt(Strategy strategy) {
    requireBudget();
    runs++;
    Attempt attempt = runner.count(lookahead.get(strategy));
    if (attempt.failure().isPresent()) {
      boolean byChance = strategy instanceof RandomPriorities;
      throw new SearchEnded(runner.confirm(byChance ? shrink(attempt) : attempt));
    }
    if (attempt.outcome() instanceof Outcome.LimitReached limit) {
      if (runs > 1) {
        requireTime();
      }
      // The machine's watchdog may notice first, and it would name --timeout.
      String cause = timeIsUp() ? ScheduleRunner.TIME_WAS_UP : Text.safe(limit.message());
      throw outOfBudget(
          "the schedule %s was stopped: %s".formatted(attempt.schedule().token(), cause));
    }
    return attempt;
  }

  /** Drops each choice that is not needed for the failure, from the last to the first. */
  private Attempt shrink(Attempt failed) {
    Attempt smallest = failed;
    int index = failed.schedule().deviations().size() - 1;
    for (int tries = 0; index >= 0 && tries < MAX_SHRINK_RUNS && !timeIsUp(); tries++) {
      List<Deviation> fewer = new ArrayList<>(smallest.schedule().deviations());
      fewer.remove(index);
      Attempt attempt = runner.attempt(Strategy.following(fewer), this::timeIsUp);
      if (attempt.failure().isPresent()) {
        smallest = attempt;
      }
      index = Math.min(index, smallest.schedule().deviations().size()) - 1;
    }
    return smallest;
  }

  private void requireBudget() {
    if (runs >= bounds.runs()) {
      throw outOfBudget("no failure was found; raise --max-schedules, or lower --bound");
    }
    requireTime();
  }

  private void requireTime() {
    if (timeIsUp()) {
      throw outOfBudget("no failure was found; raise --max-time, or lower --bound");
    }
  }

  public boolean timeIsUp() {
    return elapsed().compareTo(bounds.time()) >= 0;
  }

  private SearchEnded outOfBudget(String reason) {
    return new SearchEnded(new Conclusion.OutOfBudget(reason, reached));
  }
}
