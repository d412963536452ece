package dev.stowaway.simulator.benchmark;

/**
 * A bound and what was measured against it.
 *
 * @param format how to print a number with its unit
 */
record Goal(String work, boolean atMost, double bound, String format, double measured) {
  static Goal atMost(String work, double bound, String format, double measured) {
    return new Goal(work, true, bound, format, measured);
  }

  static Goal atLeast(String work, double bound, String format, double measured) {
    return new Goal(work, false, bound, format, measured);
  }

  /** A figure that only explains others. */
  static Goal without(String work, String format, double measured) {
    return atMost(work, Double.POSITIVE_INFINITY, format, measured);
  }

  String wording() {
    if (Double.isInfinite(bound)) {
      return "";
    }
    return (atMost ? "at most " : "at least ") + format.formatted(bound);
  }

  String result() {
    boolean met = atMost ? measured <= bound : measured >= bound;
    return format.formatted(measured) + (met ? "" : " (**missed**)");
  }
}
