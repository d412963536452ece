package dev.stowaway.traces.page;

import dev.stowaway.traces.format.Entry;
import dev.stowaway.traces.format.Note;
import dev.stowaway.traces.state.TraceState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps the versions of a run's stacks. */
final class StackVersions {
  /** How many are shown beside the one that is running. */
  private static final int MAX_OTHERS = 11;

  private final TraceState state;
  private final Places places;
  private final ListVersions<RunModel.Frame> frames = new ListVersions<>();
  private final Pool<List<RunModel.Stack>> sets = new Pool<>();
  private final Map<Long, ListVersions<RunModel.Frame>.Follower<Note.Frame>> followers =
      new HashMap<>();

  /** For each stack, the outermost frame that has changed since its last version. */
  private final Map<Long, Integer> firstChanged = new HashMap<>();

  private int leftOut;

  StackVersions(TraceState state, Places places) {
    this.state = state;
    this.places = places;
  }

  void apply(Entry entry) {
    if (entry instanceof Note.Stack change) {
      if (change.depth() <= 0) {
        followers.remove(change.base());
        firstChanged.remove(change.base());
      } else {
        firstChanged.merge(change.base(), Math.max(0, change.first()), Math::min);
      }
    }
  }

  /** The index of the stacks as they are now. */
  int version() {
    List<RunModel.Stack> shown = new ArrayList<>();
    int others = 0;
    for (TraceState.Stack stack : state.stacks()) {
      boolean current = state.isInUse(stack);
      boolean running = current && stack.thread() == state.tracks().runningThread();
      others += running ? 0 : 1;
      if (running || others <= MAX_OTHERS) {
        shown.add(
            new RunModel.Stack(
                stack.base(),
                stack.thread(),
                version(stack),
                running,
                !current,
                stack.cut(),
                state.ownerOf(stack).orElse("")));
      }
    }
    leftOut = Math.max(0, others - MAX_OTHERS);
    return sets.add(shown);
  }

  /** How many stacks the last version lacks. */
  int leftOut() {
    return leftOut;
  }

  ListVersions<RunModel.Frame> frames() {
    return frames;
  }

  List<List<RunModel.Stack>> sets() {
    return sets.values();
  }

  private int version(TraceState.Stack stack) {
    Integer changed = firstChanged.remove(stack.base());
    return followers
        .computeIfAbsent(stack.base(), base -> frames.follow(this::frame))
        .version(stack.frames(), changed == null ? Integer.MAX_VALUE : changed);
  }

  private RunModel.Frame frame(Note.Frame f) {
    return new RunModel.Frame(
        places.at(f.pc()), f.pc(), f.cfa(), f.stackPointer(), f.slot(), f.value(), f.saved());
  }
}
