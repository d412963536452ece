package dev.stowaway.simulator.benchmark;

import java.util.function.LongConsumer;

/** The time of one repetition, as the slope between two counts, so that fixed costs cancel. */
final class Slope {
  private static final long LEAST_NANOS = 4_000_000;
  private static final int TRIES = 7;
  private static final int FACTOR = 3;

  private Slope() {}

  /** Nanoseconds for each repetition. The best of several tries leaves out other processes. */
  static double of(LongConsumer work) {
    long count = 1;
    while (best(work, count, 2) - best(work, 0, 2) < LEAST_NANOS) {
      count *= 2;
    }
    long few = Long.MAX_VALUE;
    long many = Long.MAX_VALUE;
    for (int i = 0; i < TRIES; i++) {
      few = Math.min(few, best(work, count, 1));
      many = Math.min(many, best(work, count * FACTOR, 1));
    }
    return (double) (many - few) / (count * (FACTOR - 1));
  }

  private static long best(LongConsumer work, long count, int tries) {
    long best = Long.MAX_VALUE;
    for (int i = 0; i < tries; i++) {
      long start = System.nanoTime();
      work.accept(count);
      best = Math.min(best, System.nanoTime() - start);
    }
    return best;
  }
}
