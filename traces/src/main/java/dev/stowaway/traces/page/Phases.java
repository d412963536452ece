package dev.stowaway.traces.page;

import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.state.TracedPropagations;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Says which phase a step belongs to. Phases nest, since a destructor or a handler may throw, and
 * they belong to a stack, since a fiber may be left in the middle of one.
 */
final class Phases {
  enum Phase {
    RUNNING,
    SEARCH,
    CLEANUP,
    HANDLER,
    TERMINATE
  }

  private static final Set<UnwindEvent.Decision> ENDING =
      Set.of(
          UnwindEvent.Decision.HANDLER,
          UnwindEvent.Decision.UNEXPECTED,
          UnwindEvent.Decision.TERMINATE);

  private final Map<Long, Deque<Phase>> byStack = new HashMap<>();

  /** The stacks whose last search has ended at a frame. One that fails also stashes. */
  private final Set<Long> found = new HashSet<>();

  /** Apply the event to the state first. */
  Phase apply(long stack, Event event, TracedPropagations propagations) {
    Deque<Phase> open = byStack.computeIfAbsent(stack, base -> new ArrayDeque<>());
    if (event instanceof UnwindEvent.Throw || event instanceof UnwindEvent.Rethrow) {
      found.remove(stack);
    }
    if (event instanceof UnwindEvent.Throw e) {
      open.push(e.origin() == UnwindEvent.Origin.FORCED ? Phase.CLEANUP : Phase.SEARCH);
    } else if (event instanceof UnwindEvent.Rethrow) {
      open.push(Phase.SEARCH);
    } else if (event instanceof UnwindEvent.SearchFrame e && ENDING.contains(e.decision())) {
      found.add(stack);
    } else if ((event instanceof UnwindEvent.Stash && found.contains(stack))
        || event instanceof UnwindEvent.Landing) {
      replace(open, Phase.SEARCH, Phase.CLEANUP);
    } else if (event instanceof UnwindEvent.BeginCatch && propagations.caughtToTerminate()) {
      open.push(Phase.TERMINATE);
    } else if (event instanceof UnwindEvent.BeginCatch) {
      replace(open, Phase.CLEANUP, Phase.HANDLER);
    } else if (event instanceof UnwindEvent.Terminate) {
      open.push(Phase.TERMINATE);
    }
    Phase phase = open.isEmpty() ? Phase.RUNNING : open.element();
    if (event instanceof UnwindEvent.EndCatch || event instanceof UnwindEvent.Abandon) {
      open.removeFirstOccurrence(Phase.HANDLER);
    }
    if (open.isEmpty()) {
      byStack.remove(stack);
    }
    return phase;
  }

  private static void replace(Deque<Phase> open, Phase old, Phase next) {
    if (open.peek() == old) {
      open.pop();
      open.push(next);
    }
  }
}
