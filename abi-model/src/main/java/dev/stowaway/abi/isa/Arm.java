package dev.stowaway.abi.isa;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** AAPCS32 section 6.1, in the numbers of "DWARF for the Arm Architecture", section 4.1. */
public final class Arm {
  public static final int SP = 13;
  public static final int LR = 14;
  public static final int PC = 15;

  /** The first double-precision register. Those from d8 to d15 are callee-saved. */
  public static final int D0 = 256;

  /** Set in a pointer to Thumb code, and clear in a pointer to ARM code. */
  public static final long THUMB_BIT = 1;

  /** Thumb code keeps its frame pointer in r7; ARM code uses r11. */
  static final RegisterFile REGISTERS = new RegisterFile(names(), SP, 7, PC, D0);

  static final CallingConvention CALLS =
      new CallingConvention(
          List.of(0, 1, 2, 3),
          0,
          0,
          List.of(0, 1),
          IntStream.concat(IntStream.rangeClosed(4, 11), IntStream.rangeClosed(D0 + 8, D0 + 15))
              .boxed()
              .toList(),
          OptionalInt.of(LR),
          0);

  private Arm() {}

  private static Map<Integer, String> names() {
    Map<Integer, String> names = new HashMap<>(Map.of(SP, "sp", LR, "lr", PC, "pc"));
    IntStream.range(0, SP).forEach(n -> names.put(n, "r" + n));
    IntStream.rangeClosed(8, 15).forEach(n -> names.put(D0 + n, "d" + n));
    return Map.copyOf(names);
  }
}
