package dev.stowaway.traces.page;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.abi.event.Event;
import dev.stowaway.abi.event.MachineEvent;
import dev.stowaway.abi.event.UnwindEvent;
import dev.stowaway.traces.format.EventFields;
import dev.stowaway.traces.format.Step;
import dev.stowaway.traces.format.TraceReader;
import dev.stowaway.traces.state.TraceState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Aligns the events of two runs. Both advance at events that match. One waits while the other does
 * what only its own scheme needs, such as testing slots.
 */
final class Alignment {
  /** How many events may be passed over to find the next that match. */
  private static final int LOOK_AHEAD = 48;

  /**
   * The numbers of the events that are shown together. The outcome follows the last event.
   *
   * @param otherException whether they match, but concern different exceptions
   */
  record Position(int a, int b, boolean otherException) {}

  /**
   * An event, reduced to what matching needs.
   *
   * @param key equal for the same thing at the same place
   * @param subject names its exception in a way that no address or thread schedule changes
   * @param detail when two events do not match, the run whose event has the higher value advances
   */
  private record Mark(int key, int subject, int detail) {}

  private Alignment() {}

  static List<Position> of(TraceReader first, TraceReader second) {
    boolean sameBinary = first.header().sha256().equals(second.header().sha256());
    List<Mark> a = marks(first, sameBinary);
    List<Mark> b = marks(second, sameBinary);
    List<Position> positions = new ArrayList<>();
    int i = 0;
    int j = 0;
    while (i < a.size() || j < b.size()) {
      int lead = lead(a.subList(i, a.size()), b.subList(j, b.size()));
      boolean other =
          lead == 0 && a.get(i).key() == b.get(j).key() && a.get(i).subject() != b.get(j).subject();
      i += lead >= 0 ? 1 : 0;
      j += lead <= 0 ? 1 : 0;
      positions.add(new Position(Math.max(i, 1), Math.max(j, 1), other));
    }
    return positions;
  }

  /** Positive if only the first run should advance, negative if only the second, 0 if both. */
  private static int lead(List<Mark> a, List<Mark> b) {
    if (a.isEmpty() || b.isEmpty()) {
      return a.size() - b.size();
    }
    if (a.get(0).detail() != b.get(0).detail()) {
      return a.get(0).detail() - b.get(0).detail();
    }
    for (int passed = 0; passed <= LOOK_AHEAD; passed++) {
      for (int inA = Math.max(0, passed - b.size() + 1);
          inA <= Math.min(passed, a.size() - 1);
          inA++) {
        if (a.get(inA).key() == b.get(passed - inA).key()) {
          return Integer.signum(inA) - Integer.signum(passed - inA);
        }
      }
    }
    return 0;
  }

  private static List<Mark> marks(TraceReader trace, boolean sameBinary) {
    List<Mark> marks = new ArrayList<>();
    Map<Integer, Integer> throwsOfTrack = new HashMap<>();
    TraceState state = new TraceState(trace.header());
    Map<Long, Integer> subjects = new HashMap<>();
    for (Step step = trace.nextStep(); step != null; step = trace.nextStep()) {
      if (step.number() != marks.size() + 1) {
        throw new StowawayException(
            "%s lacks event %s, so it cannot be put in step with another run; explain it alone, or record it again"
                .formatted(trace.name(), marks.size() + 1));
      }
      Event event = step.event();
      state.apply(step);
      int track = state.tracks().contextOf(step);
      if (event instanceof UnwindEvent.Throw e) {
        int count = throwsOfTrack.merge(track, 1, Integer::sum);
        subjects.put(e.exception(), Objects.hash(track, count));
      }
      int subject =
          event instanceof UnwindEvent.Query e
              ? subjects.getOrDefault(e.answer(), (int) e.answer())
              : subjects.getOrDefault(EventFields.exception(event), 0);
      if (event instanceof UnwindEvent.Stash stash && state.hasNoPlace(stash)) {
        subject = 0; // Nothing leads to the exception from here on.
      }
      // After a tail call, the place depends on whether the runtime has found the record.
      boolean placed =
          sameBinary
              && !(event instanceof UnwindEvent.Restore || event instanceof UnwindEvent.EndCatch);
      int key = Objects.hash(step.kind(), track, placed ? EventFields.pc(event) : 0);
      marks.add(new Mark(key, subject, detail(event)));
    }
    trace.outcome().ifPresent(outcome -> marks.add(new Mark(0, 0, -1)));
    return marks;
  }

  /** Only some schemes test slots, and a program's own runtime shows still less of its work. */
  private static int detail(Event event) {
    if (event instanceof UnwindEvent.SlotTest) {
      return 2;
    }
    boolean inner =
        event instanceof UnwindEvent.SearchFrame
            || event instanceof UnwindEvent.Stash
            || event instanceof UnwindEvent.Restore
            || event instanceof UnwindEvent.Query
            || event instanceof MachineEvent.HandlerEntry
            || event instanceof MachineEvent.FiberSwitch
            || event instanceof MachineEvent.UnknownSystemCall;
    return inner ? 1 : 0;
  }
}
