package dev.stowaway.simulator.debug;

import java.util.List;
import java.util.stream.IntStream;

/** gdb numbers signals in a way of its own (its include/gdb/signals.def). */
final class SignalNumbers {
  static final int INTERRUPT = 2;
  static final int TRAP = 5;

  /** For Linux's signals 0 to 33. gdb has no SIGSTKFLT, and 143 is its unknown signal. */
  private static final List<Integer> LOW =
      List.of(
          0, 1, 2, 3, 4, 5, 6, 10, 8, 9, 30, 11, 31, 13, 14, 15, 143, 20, 19, 17, 18, 21, 22, 16,
          24, 25, 26, 27, 28, 23, 32, 12, 77, 45);

  private static final int LAST = 64;

  private SignalNumbers() {}

  static int toGdb(int linux) {
    if (linux < LOW.size()) {
      return LOW.get(linux);
    }
    return linux == LAST ? 78 : linux + 12;
  }

  /** 0 for a signal that Linux lacks. */
  static int toLinux(int gdb) {
    return IntStream.rangeClosed(1, LAST).filter(each -> toGdb(each) == gdb).findFirst().orElse(0);
  }
}
