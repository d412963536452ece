package dev.stowaway.traces.export;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The slices that are open on each thread's track, indexed so that no look-up needs a scan. */
final class OpenSlices {
  enum Phase {
    UNWIND,
    SEARCH,
    CLEANUP,
    HANDLER
  }

  /** An unwind's {@code start} also identifies its arrow. */
  record Slice(Phase phase, long exception, String name, long start) {}

  private record Key(Phase phase, long exception) {}

  private final NavigableMap<Integer, List<Slice>> tracks = new TreeMap<>();

  /** For each thread that has such slices, their indexes, the innermost first. */
  private final Map<Key, NavigableMap<Integer, Deque<Integer>>> places = new HashMap<>();

  /** Returns true if the thread had no track yet. */
  boolean addTrack(int thread) {
    return tracks.putIfAbsent(thread, new ArrayList<>()) == null;
  }

  Set<Integer> threads() {
    return tracks.keySet();
  }

  /** A live view of a thread's open slices, the outermost first. */
  List<Slice> track(int thread) {
    return tracks.getOrDefault(thread, List.of());
  }

  void push(int thread, Slice slice) {
    places
        .computeIfAbsent(new Key(slice.phase(), slice.exception()), key -> new TreeMap<>())
        .computeIfAbsent(thread, key -> new ArrayDeque<>(1))
        .push(track(thread).size());
    track(thread).add(slice);
  }

  Slice pop(int thread) {
    Slice slice = track(thread).remove(track(thread).size() - 1);
    places.computeIfPresent(
        new Key(slice.phase(), slice.exception()),
        (key, threads) -> {
          threads.computeIfPresent(
              thread,
              (same, indexes) -> {
                indexes.pop();
                return indexes.isEmpty() ? null : indexes;
              });
          return threads.isEmpty() ? null : threads;
        });
    return slice;
  }

  /** The index of a thread's innermost such slice, or -1. */
  int find(int thread, Phase phase, long exception) {
    Deque<Integer> indexes = places(phase, exception).get(thread);
    return indexes == null ? -1 : indexes.element();
  }

  /** The first thread that has such a slice. */
  Optional<Integer> threadWith(Phase phase, long exception) {
    return places(phase, exception).keySet().stream().findFirst();
  }

  private Map<Integer, Deque<Integer>> places(Phase phase, long exception) {
    return places.getOrDefault(new Key(phase, exception), Collections.emptyNavigableMap());
  }
}
