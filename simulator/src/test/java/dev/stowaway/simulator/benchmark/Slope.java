package dev.stowaway.simulator.benchmark;

import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** The time of one repetition, as the slope between two counts, so that fixed costs cancel. */
final class Slope {
  private static final long LEAST_NANOS = 3_000_000;
  private static final int TRIES = 15;
  private static final int FACTOR = 3;

  private final LongConsumer work;
  private long count = 1;
  private long few = Long.MAX_VALUE;
  private long many = Long.MAX_VALUE;

  private Slope(LongConsumer work) {
    this.work = work;
    while (Math.min(time(count), time(count)) - Math.min(time(0), time(0)) < LEAST_NANOS) {
      count *= 2;
    }
  }

  /**
   * Nanoseconds for each repetition of each piece of work. They take turns, so that a host whose
   * speed drifts treats them alike, and the best of several tries leaves out other processes.
   */
  static double[] of(LongConsumer... works) {
    Slope[] slopes = Stream.of(works).map(Slope::new).toArray(Slope[]::new);
    for (int i = 0; i < TRIES; i++) {
      for (Slope slope : slopes) {
        slope.few = Math.min(slope.few, slope.time(slope.count));
        slope.many = Math.min(slope.many, slope.time(slope.count * FACTOR));
      }
    }
    return Stream.of(slopes)
        .mapToDouble(slope -> (double) (slope.many - slope.few) / (slope.count * (FACTOR - 1)))
        .toArray();
  }

  /** How many times as long a repetition of the first takes as one of the second. */
  static double ratio(LongConsumer first, LongConsumer second) {
    double[] times = of(first, second);
    return times[0] / times[1];
  }

  private long time(long repetitions) {
    long start = System.nanoTime();
    work.accept(repetitions);
    return System.nanoTime() - start;
  }
}
