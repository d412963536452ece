package dev.stowaway.simulator.explore.search;

import dev.stowaway.simulator.explore.timeline.Timeline;
import dev.stowaway.simulator.schedule.Schedule;
import java.util.Optional;

/** The result of a search. */
public sealed interface Conclusion {
  /**
   * No schedule within a bound fails.
   *
   * @param injected how many of the schedules had an injection
   * @param inTurn whether a thread that took over out of turn counted against the bound
   */
  record Held(long schedules, int bound, long injected, boolean inTurn) implements Conclusion {}

  /**
   * A schedule fails, and has failed alike on a second machine.
   *
   * @param timeline a table of what happened, with a column for each thread
   */
  record Failed(Schedule schedule, int preemptions, String failure, Timeline timeline)
      implements Conclusion {}

  /** No schedule fails, but the runs are no evidence that the scheme is right. */
  record Untested(String reason) implements Conclusion {}

  /**
   * No failure was found, but the search is not complete.
   *
   * @param reached the largest bound that was searched to its end
   */
  record OutOfBudget(String reason, Optional<Held> reached) implements Conclusion {}
}
