package dev.stowaway.emulator.breaker;

import dev.stowaway.abi.event.BreakerEvent.MaskLevel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The work for one bit. Raising work is queued apart, so that other work can overtake it. */
final class WorkQueue {
  private final Deque<Work> raising = new ArrayDeque<>();
  private final Deque<Work> plain = new ArrayDeque<>();

  void add(Work work) {
    queueOf(work).add(work);
  }

  void remove(Work work) {
    queueOf(work).remove(work);
  }

  int size() {
    return raising.size() + plain.size();
  }

  /**
   * The first two items of each queue that a mask allows, oldest first. Taking two keeps an item
   * that can never start here from holding up the rest.
   */
  List<Work> next(MaskLevel mask) {
    return Stream.of(raising, plain)
        .flatMap(queue -> queue.stream().limit(2))
        .filter(work -> work.passes(mask))
        .sorted((a, b) -> Integer.compare(a.number(), b.number()))
        .toList();
  }

  Stream<Work> all() {
    return Stream.concat(raising.stream(), plain.stream());
  }

  private Deque<Work> queueOf(Work work) {
    return work.callback().raising() ? raising : plain;
  }
}
