package dev.stowaway.traces.narrate;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.support.text.Text;
import dev.stowaway.traces.format.Kinds;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.state.TraceState;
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

  boolean accepts(Step step, TraceState state) {
    return step.number() >= from
        && step.number() <= to
        && (threads.isEmpty() || threads.contains(step.thread()))
        && (kinds.isEmpty() || kinds.contains(step.kind()))
        && (exceptions.isEmpty()
            || state
                .exceptions()
                .of(step.event())
                .filter(thrown -> exceptions.contains(thrown.number()))
                .isPresent());
  }
}
