package dev.stowaway.simulator.schedule;

/** Notices a call into the runtime that keeps going back to the same word or two. */
final class SpinDetector {
  private static final int REPEATS_IN_A_SPIN = 16;

  private long last;
  private long beforeLast;
  private int repeats;

  void reset() {
    repeats = 0;
  }

  boolean isSpinningAt(long address) {
    repeats = address == last || address == beforeLast ? repeats + 1 : 0;
    if (address != last) {
      beforeLast = last;
      last = address;
    }
    return repeats > 0 && repeats % REPEATS_IN_A_SPIN == 0;
  }
}
