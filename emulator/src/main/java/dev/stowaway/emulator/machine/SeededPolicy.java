package dev.stowaway.emulator.machine;

import dev.stowaway.abi.event.MachineEvent.SwitchReason;
import dev.stowaway.emulator.platform.SchedulingPolicy;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Picks threads at random. Slices are spread evenly over the powers of two: the short ones
 * interleave small programs, and the long ones keep large programs fast.
 */
record SeededPolicy(SplittableRandom random) implements SchedulingPolicy {
  private static final int MIN_SLICE_BITS = 5;
  private static final int MAX_SLICE_BITS = 16;

  @Override
  public int choose(List<Integer> runnable, int previous, SwitchReason reason) {
    int skipped = reason == SwitchReason.YIELDED ? runnable.indexOf(previous) : -1;
    if (skipped < 0 || runnable.size() == 1) {
      return runnable.get(random.nextInt(runnable.size()));
    }
    int index = random.nextInt(runnable.size() - 1);
    return runnable.get(index < skipped ? index : index + 1);
  }

  @Override
  public long slice(int thread) {
    long least = 1L << random.nextInt(MIN_SLICE_BITS, MAX_SLICE_BITS);
    return least + random.nextLong(least);
  }
}
