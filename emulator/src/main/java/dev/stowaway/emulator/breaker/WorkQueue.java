package dev.stowaway.emulator.breaker;

import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The work behind one bit. Raising work has its own line, so that other work can overtake it. */
final class WorkQueue {
  private final Deque<Work> raising = new ArrayDeque<>();
  private final Deque<Work> plain = new ArrayDeque<>();

  void add(Work work) {
    lineOf(work).add(work);
  }

  void remove(Work work) {
    lineOf(work).remove(work);
  }

  int size() {
    return raising.size() + plain.size();
  }

  /**
   * The front of each line, as far as a mask lets it pass; the oldest first. It is two deep, so
   * that one piece of work which can never start here does not hold up the rest.
   */
  List<Work> next(MaskLevel mask) {
    return Stream.of(raising, plain)
        .flatMap(line -> line.stream().limit(2))
        .filter(work -> work.passes(mask))
        .sorted((a, b) -> Integer.compare(a.number(), b.number()))
        .toList();
  }

  Stream<Work> all() {
    return Stream.concat(raising.stream(), plain.stream());
  }

  private Deque<Work> lineOf(Work work) {
    return work.callback().raising() ? raising : plain;
  }
}
