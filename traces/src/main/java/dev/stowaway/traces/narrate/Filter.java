package dev.stowaway.traces.narrate;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Kinds;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.state.TraceState;
import dev.stowaway.traces.state.TracedExceptions;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses events. An empty set allows all.
 *
 * @param from the first event's number
 * @param to the last event's number
 * @param exceptions by the numbers that {@code Exceptions} gives
 */
public record Filter(
    long from, long to, Set<Integer> threads, Set<Long> exceptions, Set<String> kinds) {
  public static final Filter ALL = new Filter(0, Long.MAX_VALUE, Set.of(), Set.of(), Set.of());

  public Filter {
    if (from < 0 || from > to) {
      throw new StowawayException(
          "there are no events from " + from + " to " + to + "; give a rising range of numbers");
    }
    for (String kind : kinds) {
      if (!Kinds.EVENTS.names().contains(kind)) {
        throw new StowawayException(
            "%s is not a kind of event; choose from %s"
                .formatted(Text.quote(kind), String.join(", ", Kinds.EVENTS.names())));
      }
    }
  }

  /** For a note about an exception, which comes after the event of this number. */
  boolean accepts(long after, long exception, TraceState state) {
    return kinds.isEmpty()
        && accepts(after, state.tracks().runningThread(), state.exceptions().at(exception));
  }

  boolean accepts(Step step, TraceState state) {
    return (kinds.isEmpty() || kinds.contains(step.kind()))
        && accepts(step.number(), step.thread(), state.exceptions().of(step.event()));
  }

  private boolean accepts(long number, int thread, Optional<TracedExceptions.Thrown> exception) {
    return number >= from
        && number <= to
        && (threads.isEmpty() || threads.contains(thread))
        && (exceptions.isEmpty()
            || exception.filter(thrown -> exceptions.contains(thrown.number())).isPresent());
  }
}
